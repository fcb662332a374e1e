//! How results are serialised, where that is not field for field.
//!
//! These are the keys of the command's JSON. Python and JavaScript build their values from the same, going by the names
//! of the structs.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::census::ObjectCount;
use super::events::Occurrence;
use super::identity::Identity;
use super::matches::Match;
use crate::analysis::{Estimate, Fate, Figures, Kind};
use crate::number::Int;

#[derive(Serialize)]
struct Size<'a> {
    width: &'a Int,
    height: &'a Int,
}

/// `apgcode`, `name` and `count`, then any `samples`, and `rle` if there is no apgcode.
impl Serialize for ObjectCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let length = 3 + usize::from(!self.samples.is_empty()) + usize::from(self.apgcode.is_none());
        let mut fields = serializer.serialize_struct("ObjectCount", length)?;
        fields.serialize_field("apgcode", &self.apgcode)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("count", &self.count)?;
        if !self.samples.is_empty() {
            fields.serialize_field("samples", &self.samples)?;
        }
        if self.apgcode.is_none() {
            fields.serialize_field("rle", &self.code().map_err(serde::ser::Error::custom)?)?;
        }
        fields.end()
    }
}

/// `left`, `top`, `width`, `height`, `orientation` and `phase`.
impl Serialize for Match {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Match", 6)?;
        fields.serialize_field("left", &self.place.left)?;
        fields.serialize_field("top", &self.place.top)?;
        fields.serialize_field("width", &self.place.width)?;
        fields.serialize_field("height", &self.place.height)?;
        fields.serialize_field("orientation", &self.orientation)?;
        fields.serialize_field("phase", &Int::from(self.phase))?;
        fields.end()
    }
}

/// `generation`, and for a pattern that settles `period`, `dx` and `dy`.
impl Serialize for Occurrence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cycle = self.period.as_ref().zip(self.displacement.as_ref());
        let mut fields = serializer.serialize_struct("Occurrence", if cycle.is_some() { 4 } else { 1 })?;
        fields.serialize_field("generation", &self.generation)?;
        if let Some((period, by)) = cycle {
            fields.serialize_field("period", period)?;
            fields.serialize_field("dx", &by.x)?;
            fields.serialize_field("dy", &by.y)?;
        }
        fields.end()
    }
}

/// A key that does not apply to the kind is left out, and one whose value is not known is null.
#[derive(Default, Serialize)]
#[serde(rename = "Identity")]
struct IdentityKeys<'a> {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dx: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dy: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    apgcode: Option<Option<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emits: Option<&'a [ObjectCount]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaves: Option<&'a [ObjectCount]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lifespan: Option<Option<&'a Int>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settled_by: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    final_population: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fate: Option<Fate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    searched: Option<&'a Int>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<Option<&'a Estimate>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Option<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_population: Option<Option<&'a Int>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_population: Option<Option<&'a Int>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heat: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volatility: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#mod: Option<Option<&'a Int>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounding_box: Option<Option<Size<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symmetry: Option<Option<String>>,
}

impl<'a> IdentityKeys<'a> {
    fn with_figures(self, figures: Option<&'a Figures>) -> Self {
        Self {
            min_population: Some(figures.map(|figures| &figures.min_population)),
            max_population: Some(figures.map(|figures| &figures.max_population)),
            heat: Some(figures.map(|figures| figures.heat)),
            volatility: Some(figures.and_then(|figures| figures.volatility)),
            r#mod: Some(figures.map(|figures| &figures.modulus)),
            bounding_box: Some(figures.map(|figures| Size { width: &figures.size.x, height: &figures.size.y })),
            symmetry: Some(figures.map(|figures| figures.symmetry.to_string())),
            ..self
        }
    }
}

/// The keys of `macrolife identify --json`.
impl Serialize for Identity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let by = self.displacement.as_ref();
        let common = IdentityKeys {
            kind: self.kind,
            period: self.period.as_ref(),
            dx: by.map(|by| &by.x),
            dy: by.map(|by| &by.y),
            speed: by.map(|_| self.speed()),
            name: (self.kind != Kind::Empty).then_some(self.name),
            lifespan: (self.kind == Kind::Methuselah).then_some(self.lifespan.as_ref()),
            settled_by: self.settled_by.as_ref(),
            final_population: self.final_population.as_ref(),
            fate: self.fate,
            searched: self.searched.as_ref(),
            ..IdentityKeys::default()
        };
        let keys = match self.kind {
            Kind::StillLife | Kind::Oscillator | Kind::Spaceship => {
                IdentityKeys { apgcode: Some(self.apgcode.as_deref()), ..common }.with_figures(self.figures.as_ref())
            }
            Kind::Gun | Kind::Puffer | Kind::Rake => {
                IdentityKeys { emits: Some(&self.emits), leaves: Some(&self.leaves), ..common }
            }
            Kind::Undecided => IdentityKeys { estimate: Some(self.estimate.as_ref()), ..common },
            Kind::Empty | Kind::Methuselah => common,
        };
        keys.serialize(serializer)
    }
}
