use crate::dashboard::chart::{Day, Series, daily};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::unknown;
use maud::{Html, html};
use relayroom_core::{Result, stats::Stats};

const DAYS: u32 = 30;

const ACTIVITY: &[Series] =
    &[("messages", |day| day.messages.into()), ("events", |day| day.events.into())];
const TOKEN_USE: &[Series] = &[
    ("input", |day| day.usage.input),
    ("output", |day| day.usage.output),
    ("cache", |day| day.usage.cache),
];
const KNOWLEDGE: &[Series] =
    &[("promoted", |day| day.promoted.into()), ("written", |day| day.written.into())];
const RECALLS: &[Series] = &[
    ("found something", |day| day.found.into()),
    ("found nothing", |day| (day.asked - day.found).into()),
];

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let stats = frame.me.stats().wait()?;
    let days = frame.me.activity(DAYS).wait()?;
    let body = html! {
        div #charts {
            (figures(&stats))
            h2 { "The last " (DAYS) " days" }
            (charts(&days))
        }
    };
    Ok(Page::new("/charts", "Charts", body))
}

fn figures(stats: &Stats) -> Html {
    html! {
        div.figures {
            @for (name, figure) in stats.figures() {
                div.card {
                    p.meta { (name) }
                    @if let Some((value, sample)) = figure {
                        p {
                            strong { (value) } " "
                            span.meta { (sample) }
                        }
                    } @else {
                        (unknown())
                    }
                }
            }
        }
    }
}

fn charts(days: &[Day]) -> Html {
    html! {
        div.charts {
            (daily("Activity", days, ACTIVITY))
            (daily("Token use", days, TOKEN_USE))
            (daily("Knowledge", days, KNOWLEDGE))
            (daily("Recalls", days, RECALLS))
        }
    }
}
