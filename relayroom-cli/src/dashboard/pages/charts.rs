use crate::dashboard::chart::daily;
use crate::dashboard::layout::{Frame, Page};
use crate::dashboard::widgets::unknown;
use maud::html;
use relayroom_core::Result;

const DAYS: u32 = 30;

pub(super) fn page(frame: &Frame) -> Result<Page> {
    let (stats, days) = (frame.me.stats().wait()?, frame.me.activity(DAYS).wait()?);
    Ok(Page::new(
        "/charts",
        "Charts",
        html! {
            div #charts data-live {
                div.figures {
                    @for (name, figure) in stats.figures() {
                        div.card {
                            p.meta { (name) }
                            @if let Some((value, sample)) = figure { p { strong { (value) } " " span.meta { (sample) } } } @else { (unknown()) }
                        }
                    }
                }
                h2 { "The last " (DAYS) " days" }
                div.charts {
                    (daily("Activity", &days, &[("messages", |it| it.messages.into()), ("events", |it| it.events.into())]))
                    (daily("Token use", &days, &[("input", |it| it.usage.input), ("output", |it| it.usage.output), ("cache", |it| it.usage.cache)]))
                    (daily("Knowledge", &days, &[("promoted", |it| it.promoted.into()), ("written", |it| it.written.into())]))
                    (daily("Recalls", &days, &[("found something", |it| it.found.into()), ("found nothing", |it| (it.asked - it.found).into())]))
                }
            }
        },
    ))
}
