//! The side of every page: the project, the search box, the sections and who is signed in.

use super::layout::Frame;
use super::widgets::notifications_button;
use maud::{Html, html};

/// Each section's path, name and icon. An icon is an SVG path in a square of 16.
const SECTIONS: [(&str, &str, &str); 9] = [
    ("", "Overview", "M2 9l2-6h8l2 6v4H2zM2 9h4a2 2 0 0 0 4 0h4"),
    ("/agents", "Agents", "M3 5h10v8H3zM8 5V2M6 8.5v1M10 8.5v1"),
    ("/threads", "Threads", "M2 3h12v8H7l-3 3v-3H2z"),
    ("/knowledge", "Knowledge", "M8 4Q6 2.5 2 3v9q4-.5 6 1 2-1.5 6-1V3q-4-.5-6 1v9"),
    ("/proposals", "Proposals", "M6 11C2 7 4 2 8 2s6 5 2 9zM6.5 14h3"),
    ("/ledger", "Ledger", "M3 2h10v12H3zM6 5h4M6 8h4M6 11h2"),
    ("/events", "Events", "M1 8h3l2-5 4 10 2-5h3"),
    ("/charts", "Charts", "M2 14h12M4 11V8M8 11V3M12 11V6"),
    ("/settings", "Settings", "M2 5h12M2 11h12M6 3v4M10 9v4"),
];

impl Frame {
    pub(super) fn side(&self, section: &str, search: Option<&str>) -> Html {
        html! {
            header.side {
                (self.project_switcher())
                form.find role="search" aria-label="Project" action=(self.link("/search")) {
                    input type="search" name="q" value=[search] placeholder="Search"
                        aria-label="Search" maxlength="500" autocomplete="off" data-key="/";
                    kbd.scripted aria-hidden="true" { "/" }
                }
                (self.sections(section))
                (self.sign_out_form())
            }
        }
    }

    /// How many things wait for a person in each section.
    pub(super) fn waiting_counts(&self) -> [u32; 9] {
        SECTIONS.map(|(path, ..)| self.waiting_in(path))
    }

    fn waiting_in(&self, section: &str) -> u32 {
        let waiting = self.summary.waiting;
        match section {
            "" => waiting.items(),
            "/knowledge" => {
                waiting.candidates + waiting.contradicted.saturating_sub(waiting.withdrawn)
            }
            "/proposals" => waiting.proposals,
            _ => 0,
        }
    }

    fn project_switcher(&self) -> Html {
        html! {
            details.switcher {
                summary {
                    img src="/icon.svg" alt="" width="20" height="20";
                    strong { (self.summary.project.name) }
                }
                div.menu {
                    @for other in &self.other_projects {
                        a href={ "/p/" (other.id) } { (other.name) }
                    }
                    a href="/sign-in" { "Sign in to another project" }
                    (notifications_button())
                }
            }
        }
    }

    fn sections(&self, current: &str) -> Html {
        let counts = self.waiting_counts();
        html! {
            nav #sections aria-label="Sections" data-counts=(format!("{counts:?}"))
                data-project=(self.summary.project.name) data-waiting=(self.summary.waiting)
            {
                @for (key, (path, name, icon)) in (1..).zip(SECTIONS) {
                    @let count = self.waiting_in(path);
                    @let current = (path == current).then_some("page");
                    a href=(self.link(path)) data-key=(key) aria-current=[current] {
                        svg viewBox="0 0 16 16" aria-hidden="true" { path d=(icon) {} }
                        (name)
                        @if count > 0 {
                            span.count { (count) }
                        }
                    }
                }
            }
        }
    }

    fn sign_out_form(&self) -> Html {
        html! {
            form.who method="post" action=(self.link("/sign-out")) {
                span title=(self.me.role()) {
                    (self.me.name())
                    @if !self.is_owner() { " · reviewer" }
                }
                button.quiet { "Sign out" }
            }
        }
    }
}
