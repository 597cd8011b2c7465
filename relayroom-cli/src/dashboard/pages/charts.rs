use crate::dashboard::chart::{Chart, Layout};
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::unknown;
use maud::{Html, html};
use relayroom_core::{Result, stats::Stats};

const DAYS: u32 = 30;

const CHARTS: [Chart; 4] = [
    Chart {
        title: "Activity",
        layout: Layout::Stacked,
        series: &[("messages", |day| day.messages.into()), ("events", |day| day.events.into())],
    },
    Chart {
        title: "Token use",
        layout: Layout::Stacked,
        series: &[
            ("input", |day| day.usage.input),
            ("output", |day| day.usage.output),
            ("cache", |day| day.usage.cache),
        ],
    },
    Chart {
        title: "Knowledge",
        layout: Layout::SideBySide,
        series: &[("written", |day| day.written.into()), ("promoted", |day| day.promoted.into())],
    },
    Chart {
        title: "Recalls",
        layout: Layout::Stacked,
        series: &[
            ("found something", |day| day.found.into()),
            ("found nothing", |day| (day.asked - day.found).into()),
        ],
    },
];

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let stats = frame.me.stats().wait()?;
    let days = frame.me.activity(DAYS).wait()?;
    let body = html! {
        div #charts {
            (figures(&stats))
            h2 { "The last " (DAYS) " days" span.meta { "per day, in UTC" } }
            div.charts { @for chart in &CHARTS { (chart.draw(&days)) } }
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
