use super::render;

fn html(source: &str) -> String {
    render(source).into_string()
}

/// What a reader sees.
fn text(source: &str) -> String {
    let html = html(source).replace("<br>", "\n");
    let texts = html.split('<').map(|it| it.split_once('>').map_or(it, |(_, text)| text));
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    let unescape = |text: String, (escape, sign): &(&str, &str)| text.replace(escape, sign);
    escapes.iter().fold(texts.collect(), unescape).trim_matches('\n').into()
}

#[test]
fn text_that_only_looks_like_markdown_is_shown_as_written() {
    for source in [
        "Edit __init__.py and _private_ names",
        "2*3*4, a**b**c, rm *tmp* and src/**/x/**/*.rs",
        "cp ~/a~ ~b~",
        r"C:\_work\*.txt, \\server\share and ^\d+\.\d+$",
        "&lt;p&gt; &amp; &copy; <b>x</b>",
        "See [the guide](docs/guide.md), ![plan](plan.png) and handlers[0](event)",
        "[docs](https://example.com/a \"Title\") and ![](https://example.com/c.png)",
        "[note]: ../notes.md",
        "# install it #",
        "Results\n-------",
        "def f():\n    return  1",
        "make \\\n  all",
        "    indented\n      more",
        ">>> 1 + 1",
        "+ one\n+ two",
        "- old\n+ new",
        "| a |\n| - |\n| b | lost |",
        "<div onclick=x>\n</div>",
    ] {
        assert_eq!(text(source), source);
        assert_eq!(html(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), html(source));
    }
}

#[test]
fn what_is_plainly_markdown_is_rendered() {
    let html = html("**Done**: `a_b`\n\n- one\n- two\n\n3. c\n7. g\n\n> said\n\n|x|\n|-:|\n|y|");
    for part in ["<strong>Done", "<code>a_b", "<li>two", "<li value=7>g", "<blockquote>", "<td>y"] {
        assert!(html.contains(part), "{part}: {html}");
    }
}

#[test]
fn a_diff_keeps_its_signs_and_the_prose_around_it() {
    let diff = "diff --git a/q.sql b/q.sql\n--- a/q.sql\n+++ b/q.sql\n@@ -1,3 +1,3 @@\n ```\n\n\
                --- old\n+-- new\n";
    assert_eq!(text(diff), diff.trim_end());
    for body in [diff.to_owned(), format!("````\n{diff}````\n")] {
        let html = html(&format!("**Look**:\n{body}\n- a point"));
        for part in ["<strong>", "file\">--- a/", "removed\">--- old", "added\">+-- new", "<li>a"] {
            assert!(html.contains(part), "{part}: {html}");
        }
    }
}

#[test]
fn no_mixture_of_marks_loses_a_word_or_lets_a_tag_through() {
    let marks = [
        "*", "**", "_", "~~", "`", "```", "\n", "\n\n", " ", "    ", "\t", "- ", "+", "> ", "# ",
        "1. ", "|", "|-|", "[", "]", "](", ")", "]: ", "\\", "&amp;", "<i>", "@@ -", "--- ", "한",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let mut mark = || if random.u8(..4) == 0 { "Q" } else { random.choice(marks).unwrap() };
        let source: String = (0..14).map(|_| mark()).collect();
        let html = html(&source);
        assert_eq!(html.matches('Q').count(), source.matches('Q').count(), "{source:?}: {html}");
        assert!(!html.contains("<i>"), "{source:?}");
    }
}
