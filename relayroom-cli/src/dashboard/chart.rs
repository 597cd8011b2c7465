use super::widgets::{compact, empty};
use maud::{Markup, html};
use relayroom_core::{Time, oversight::Totals};

const HEIGHT: f64 = 100.0;
const STEP: usize = 10;

/// A name, and how to read its value for a day.
pub(super) type Series = (&'static str, fn(&Totals) -> u64);

/// One stacked bar for each day.
pub(super) fn daily(title: &str, days: &[(Time, Totals)], series: &[Series]) -> Markup {
    let stack = |totals: &Totals, layers: usize| {
        series[..layers].iter().fold(0u64, |sum, (_, value)| sum.saturating_add(value(totals)))
    };
    let most = days.iter().map(|(_, totals)| stack(totals, series.len())).max().unwrap_or(0);
    let scaled = |value: u64| HEIGHT * value as f64 / most as f64;
    let date = |day: Option<&(Time, Totals)>| {
        day.map(|(start, _)| start.to_string()[..10].to_owned()).unwrap_or_default()
    };
    html! {
        figure.chart {
            figcaption {
                strong { (title) }
                @for (layer, (name, value)) in series.iter().enumerate() {
                    span class={ "legend s" (layer) } { (name) " " (compact(days.iter().fold(0, |sum, (_, totals)| value(totals).saturating_add(sum)))) }
                }
            }
            @if most == 0 { (empty("Nothing in this time.")) } @else {
                p.meta { "up to " (compact(most)) " a day" }
                svg viewBox={ "0 0 " (days.len() * STEP) " " (HEIGHT) } preserveAspectRatio="none" role="img" aria-label={ (title) " per day" } {
                    @for (position, day) in days.iter().enumerate() {
                        @for (layer, (name, value)) in series.iter().enumerate().filter(|(_, (_, value))| value(&day.1) > 0) {
                            rect class={ "s" (layer) } x=(position * STEP + 1) width=(STEP - 2)
                                y=(format!("{:.1}", HEIGHT - scaled(stack(&day.1, layer + 1)))) height=(format!("{:.1}", scaled(value(&day.1)))) {
                                title { (date(Some(day))) ": " (value(&day.1)) " " (name) }
                            }
                        }
                    }
                }
                p.axis.meta { span { (date(days.first())) } span { "today" } }
            }
        }
    }
}
