//! The colours that a rule gives its states.

pub(crate) type Rgb = [u8; 3];

/// Where a rule file says nothing, its states run from red to yellow, as in Golly.
const DEFAULT_GRADIENT: [Rgb; 2] = [[255, 0, 0], [255, 255, 0]];

#[derive(Clone)]
pub(crate) struct Colours {
    /// That of state 0, if the rule names one.
    pub background: Option<Rgb>,
    /// From state 1 on.
    pub states: Vec<Rgb>,
}

impl Colours {
    /// From `0xRRGGBB` for each state, from 0 on.
    pub(super) fn listed(colours: &[u32]) -> Self {
        let mut colours = colours.iter().map(|colour| [16, 8, 0].map(|shift| (colour >> shift) as u8));
        Self { background: colours.next(), states: colours.collect() }
    }

    /// Reads the lines of a `@COLORS` section. Those that give no colour mean nothing.
    pub(super) fn parse<'a>(lines: impl Iterator<Item = &'a str>, states: u16) -> Self {
        let mut colours = Self { background: None, states: vec![Rgb::default(); usize::from(states) - 1] };
        colours.fill(DEFAULT_GRADIENT);
        for line in lines {
            let words = line.split([' ', ',']).filter(|word| !word.is_empty());
            let numbers: Vec<u8> = words.map_while(|word| word.parse().ok()).collect();
            match numbers[..] {
                [r, g, b, last_r, last_g, last_b, ..] => colours.fill([[r, g, b], [last_r, last_g, last_b]]),
                [0, r, g, b, ..] => colours.background = Some([r, g, b]),
                [state, r, g, b, ..] if u16::from(state) < states => colours.states[usize::from(state) - 1] = [r, g, b],
                _ => {}
            }
        }
        colours
    }

    fn fill(&mut self, [first, last]: [Rgb; 2]) {
        let steps = (self.states.len() - 1).max(1) as f64;
        for (step, colour) in self.states.iter_mut().enumerate() {
            *colour = std::array::from_fn(|channel| {
                let rise = f64::from(last[channel]) - f64::from(first[channel]);
                (f64::from(first[channel]) + rise * step as f64 / steps).round() as u8
            });
        }
    }
}
