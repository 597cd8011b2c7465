//! Bars for each day, against a scale.

use super::widgets::{compact, date, empty};
use maud::{Html, html};
use relayroom_core::{Time, oversight::Totals};

const HEIGHT: f64 = 100.0;
/// The width of a day, of which its bars leave a little free.
const STEP: usize = 10;
const BARS: usize = 8;

/// A name, and how to read its value for a day.
pub(super) type Series = (&'static str, fn(&Totals) -> u64);

/// When a day began, and what happened in it.
pub(super) type Day = (Time, Totals);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// For series that add up to something.
    Stacked,
    /// For series that may count the same thing.
    SideBySide,
}

pub(super) struct Chart {
    pub(super) title: &'static str,
    pub(super) layout: Layout,
    pub(super) series: &'static [Series],
}

impl Chart {
    pub(super) fn draw(&self, days: &[Day]) -> Html {
        let tops = |totals| (0..self.series.len()).map(move |layer| self.top(totals, layer));
        let most = days.iter().flat_map(|(_, totals)| tops(totals)).max().unwrap_or(0);
        html! {
            figure.chart {
                figcaption {
                    strong { (self.title) }
                    (self.legend(days))
                }
                @if most == 0 {
                    (empty("Nothing in this time."))
                } @else {
                    (self.plot(days, scale_for(most)))
                }
            }
        }
    }

    fn legend(&self, days: &[Day]) -> Html {
        html! {
            @for (layer, (name, value)) in self.series.iter().enumerate() {
                @let total = sum(days.iter().map(|(_, totals)| value(totals)));
                span class={ "legend s" (layer) } { (name) " " (compact(total)) }
            }
        }
    }

    fn plot(&self, days: &[Day], scale: u64) -> Html {
        let width = days.len() * STEP;
        html! {
            div.plot {
                p.scale.meta {
                    @for mark in [scale, scale / 2, 0] {
                        span { (compact(mark).replace(".0", "")) }
                    }
                }
                svg viewBox={ "0 0 " (width) " " (HEIGHT) } preserveAspectRatio="none" role="img"
                    aria-label={ (self.title) " per day, on a scale of 0 to " (scale) }
                {
                    path.grid d={ "M0 0H" (width) "M0 " (HEIGHT / 2.0) "H" (width) } {}
                    @for (position, day) in days.iter().enumerate() {
                        (self.bars(position, day, scale))
                    }
                }
                p.axis.meta {
                    @for (start, _) in days.iter().step_by((days.len() / 2).max(1)).take(2) {
                        span { (date(*start)) }
                    }
                    span { "today" }
                }
            }
        }
    }

    /// A rectangle for each series that has a value on this day.
    fn bars(&self, position: usize, (start, totals): &Day, scale: u64) -> Html {
        let scaled = |value: u64| HEIGHT * value as f64 / scale as f64;
        let columns = if self.layout == Layout::Stacked { 1 } else { self.series.len() };
        let width = BARS / columns;
        html! {
            @for (layer, (name, value)) in self.series.iter().enumerate() {
                @let value = value(totals);
                @if value > 0 {
                    rect class={ "s" (layer) }
                        x=(position * STEP + 1 + layer % columns * width)
                        width=(width)
                        y=(format!("{:.1}", HEIGHT - scaled(self.top(totals, layer))))
                        height=(format!("{:.1}", scaled(value)))
                    {
                        title { (date(*start)) ": " (value) " " (name) }
                    }
                }
            }
        }
    }

    /// How high a series' bar reaches.
    fn top(&self, totals: &Totals, layer: usize) -> u64 {
        let lowest = if self.layout == Layout::Stacked { 0 } else { layer };
        sum(self.series[lowest..=layer].iter().map(|(_, value)| value(totals)))
    }
}

/// The least round number that is at least `most`, and whose half is round too.
fn scale_for(most: u64) -> u64 {
    let magnitude = 10_u64.pow(most.max(1).ilog10());
    let round = [1, 2, 4, 6, 8, 10].map(|step| magnitude.saturating_mul(step));
    round.into_iter().find(|&scale| scale >= most.max(2)).unwrap_or(most)
}

fn sum(values: impl Iterator<Item = u64>) -> u64 {
    values.fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_scale_is_round_and_holds_its_highest_bar() {
        let scales = [1, 2, 3, 9, 10, 11, 4_001, u64::MAX].map(super::scale_for);
        assert_eq!(scales, [2, 2, 4, 10, 10, 20, 6_000, u64::MAX]);
    }
}
