use super::widgets::{compact, date, empty};
use maud::{Html, html};
use relayroom_core::{Time, oversight::Totals};

const HEIGHT: f64 = 100.0;
const STEP: usize = 10;

/// A name, and how to read its value for a day.
pub(super) type Series = (&'static str, fn(&Totals) -> u64);

/// When a day began, and what happened in it.
pub(super) type Day = (Time, Totals);

/// One stacked bar for each day.
pub(super) fn daily(title: &str, days: &[Day], series: &[Series]) -> Html {
    let most = days.iter().map(|(_, totals)| stacked(totals, series)).max().unwrap_or(0);
    html! {
        figure.chart {
            figcaption {
                strong { (title) }
                (legend(days, series))
            }
            @if most == 0 {
                (empty("Nothing in this time."))
            } @else {
                p.meta { "up to " (compact(most)) " a day" }
                (plot(title, days, series, most))
                (axis(days))
            }
        }
    }
}

fn legend(days: &[Day], series: &[Series]) -> Html {
    html! {
        @for (layer, (name, value)) in series.iter().enumerate() {
            @let total = sum(days.iter().map(|(_, totals)| value(totals)));
            span class={ "legend s" (layer) } { (name) " " (compact(total)) }
        }
    }
}

fn plot(title: &str, days: &[Day], series: &[Series], most: u64) -> Html {
    html! {
        svg viewBox={ "0 0 " (days.len() * STEP) " " (HEIGHT) }
            preserveAspectRatio="none"
            role="img"
            aria-label={ (title) " per day" }
        {
            @for (position, day) in days.iter().enumerate() {
                (bar(position, day, series, most))
            }
        }
    }
}

/// A rectangle for each series that has a value on this day. A bar of `most` is the full height.
fn bar(position: usize, (start, totals): &Day, series: &[Series], most: u64) -> Html {
    let scaled = |value: u64| HEIGHT * value as f64 / most as f64;
    html! {
        @for (layer, (name, value)) in series.iter().enumerate() {
            @let value = value(totals);
            @let top = HEIGHT - scaled(stacked(totals, &series[..=layer]));
            @if value > 0 {
                rect class={ "s" (layer) }
                    x=(position * STEP + 1)
                    width=(STEP - 2)
                    y=(format!("{top:.1}"))
                    height=(format!("{:.1}", scaled(value)))
                {
                    title { (date(*start)) ": " (value) " " (name) }
                }
            }
        }
    }
}

fn axis(days: &[Day]) -> Html {
    let first = days.first().map(|(start, _)| date(*start));
    html! {
        p.axis.meta {
            span { (first.unwrap_or_default()) }
            span { "today" }
        }
    }
}

fn stacked(totals: &Totals, series: &[Series]) -> u64 {
    sum(series.iter().map(|(_, value)| value(totals)))
}

fn sum(values: impl Iterator<Item = u64>) -> u64 {
    values.fold(0, u64::saturating_add)
}
