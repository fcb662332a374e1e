//! The neighbourhoods of Larger than Life and HROT, as a weight for each cell.

const MAX_RANGE: i32 = 500;
/// Triangles reach twice their range, and Gaussian sums grow with its fourth power.
const MAX_TRIANGULAR_RANGE: i32 = MAX_RANGE / 2;
const MAX_GAUSSIAN_RANGE: i32 = 50;

pub(super) struct Neighbourhood {
    /// How far it reaches along either axis.
    pub radius: i32,
    /// A square of side 2 × radius + 1, in reading order.
    pub weights: Vec<i32>,
    /// Whether it is upside down at odd cells.
    pub is_checkered: bool,
    /// Whether the rule spells out each weight, the centre's too.
    pub is_weighted: bool,
}

/// Whether a neighbourhood that a letter stands for holds an offset.
fn holds(letter: &str, range: i32, (x, y): (i32, i32)) -> Option<bool> {
    let is_on_cross = x == 0 || y == 0;
    let is_on_saltire = x.abs() == y.abs();
    Some(match letter {
        "m" => true,
        "n" => x.abs() + y.abs() <= range,
        "c" => x * x + y * y <= range * range + range,
        "2" => x * x + y * y <= range * range,
        "+" => is_on_cross,
        "x" => is_on_saltire,
        "*" => is_on_cross || is_on_saltire,
        "#" => x.abs() == 1 || y.abs() == 1,
        "b" => (x + y) % 2 != 0,
        "d" => (x + y) % 2 == 0,
        "h" => (x - y).abs() <= range,
        "a" => is_on_cross || x == y,
        "3" => (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0),
        "l" => y.abs() <= range && x.abs() <= 2 * range - y.abs() + i32::from(y < 0),
        _ => return None,
    })
}

/// The values of hexadecimal digits.
pub(super) fn digits(text: &str) -> Result<Vec<i32>, String> {
    let value = |symbol: char| symbol.to_digit(16).ok_or_else(|| format!("`{symbol}` is not a hexadecimal digit"));
    text.chars().map(|symbol| value(symbol).map(|digit| digit as i32)).collect()
}

/// One bit for each cell but the centre.
fn custom_weights(digits: &[i32], cells: usize) -> Result<Vec<i32>, String> {
    if digits.len() != cells / 4 {
        return Err(format!("the neighbourhood has {} digits, but needs {}", digits.len(), cells / 4));
    }
    let mut weights: Vec<_> = digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| digit >> bit & 1)).collect();
    weights.insert(cells / 2, 0);
    Ok(weights)
}

/// One or two digits for each cell, as a sign and a magnitude.
fn listed_weights(digits: &[i32], cells: usize) -> Result<Vec<i32>, String> {
    if digits.len() != cells && digits.len() != 2 * cells {
        return Err(format!("the weights have {} digits, but need {cells} or {}", digits.len(), 2 * cells));
    }
    let weight = |digits: &[i32]| {
        let magnitude = digits[1..].iter().fold(digits[0] % 8, |value, digit| 16 * value + digit);
        if digits[0] < 8 { magnitude } else { -magnitude }
    };
    Ok(digits.chunks(digits.len() / cells).map(weight).collect())
}

impl Neighbourhood {
    /// The greatest distance such that the cells at least that far off, in one direction, can weigh this much.
    pub fn farthest_holding(&self, weight: u32) -> u32 {
        let side = 2 * self.radius as usize + 1;
        let [mut columns, mut rows] = [vec![0; side], vec![0; side]];
        for (row, weights) in rows.iter_mut().zip(self.weights.chunks(side)) {
            for (column, &weight) in columns.iter_mut().zip(weights) {
                *column += weight.max(0) as u32;
                *row += weight.max(0) as u32;
            }
        }
        let holds = |&distance: &usize| {
            let outer = side / 2 + 1 - distance;
            let ends = [&columns[..outer], &columns[side - outer..], &rows[..outer], &rows[side - outer..]];
            ends.iter().any(|lines| lines.iter().sum::<u32>() >= weight)
        };
        (1..=side / 2).rev().find(holds).unwrap_or(0) as u32
    }

    /// Reads the lower-case text after `N`.
    pub fn parse(text: &str, range: i32) -> Result<Self, String> {
        let most = match text {
            "l" => MAX_TRIANGULAR_RANGE,
            "g" => MAX_GAUSSIAN_RANGE,
            _ => MAX_RANGE,
        };
        if !(1..=most).contains(&range) {
            return Err(format!("the range must be from 1 to {most}"));
        }
        let radius = if text == "l" { 2 * range } else { range };
        let offsets = (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| (x, y)));
        let cells = (2 * radius as usize + 1).pow(2);
        // After the digits, `H` only says how to draw the cells.
        let data = text.strip_suffix(['h', 'l']).unwrap_or(text);
        let weights = if let Some(bits) = data.strip_prefix('@') {
            custom_weights(&digits(bits)?, cells)?
        } else if let Some(weights) = data.strip_prefix('w') {
            listed_weights(&digits(weights)?, cells)?
        } else if text == "g" {
            offsets.map(|(x, y)| (range + 1 - x.abs()) * (range + 1 - y.abs())).collect()
        } else {
            let weight = |offset| Some(i32::from(holds(text, range, offset)? && offset != (0, 0)));
            let unknown = "the neighbourhood must be one of M N C 2 + X * # B D H A 3 L G, or @ or W and digits";
            offsets.map(weight).collect::<Option<_>>().ok_or(unknown)?
        };
        Ok(Self { radius, weights, is_checkered: text.ends_with('l'), is_weighted: text.starts_with('w') })
    }
}
