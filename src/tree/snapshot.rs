//! A tree with a store that no longer changes, and its metadata.

use std::ops::Deref;
use std::sync::Arc;

use super::builder::Builder;
use super::metadata::Metadata;
use super::quadtree::Tree;
use super::rows::Runs;
use crate::cells::{Block, Position, planes_for};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::limits::{Budget, JobLimits, Lease};
use crate::number::Int;
use crate::rule::Rule;
use crate::store::Store;

/// What a snapshot takes however few cells it has.
const LEAST_STORE_BYTES: usize = 12 << 10;

/// A borrowed look at a tree, for writing or drawing it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub store: &'a Store,
    pub tree: Tree,
    /// Its generation may be an earlier one.
    pub metadata: &'a Metadata,
    pub generation: &'a Int,
}

impl View<'_> {
    /// The cells within a rectangle, at a cost that follows them and not the rest.
    pub fn crop(self, area: &Rect, limits: &JobLimits) -> Result<Snapshot> {
        let metadata = Metadata { generation: self.generation.clone(), ..self.metadata.for_other_cells() };
        Snapshot::derive([], metadata, limits, |store, []| store.import_within(self.store, self.tree, area))
    }
}

/// A store that some cells are in already, or one that was made for a question about them.
pub(crate) enum Holder<'a> {
    Borrowed(&'a Store),
    Made(Box<Store>),
}

impl Deref for Holder<'_> {
    type Target = Store;

    #[inline]
    fn deref(&self) -> &Store {
        match self {
            Self::Borrowed(store) => store,
            Self::Made(store) => store,
        }
    }
}

/// Some or all of a pattern's cells as a tree, whatever form they are kept in.
pub(crate) struct Window<'a> {
    pub store: Holder<'a>,
    pub tree: Tree,
    pub metadata: &'a Metadata,
    pub generation: &'a Int,
}

impl Window<'_> {
    pub fn view(&self) -> View<'_> {
        View { store: &self.store, tree: self.tree, metadata: self.metadata, generation: self.generation }
    }
}

/// Cells as separate squares of 64x64, which lie where those of a tree would.
pub(crate) struct LooseTiles<'a> {
    pub origin: &'a Point,
    pub tiles: Vec<LooseTile<'a>>,
}

pub(crate) struct LooseTile<'a> {
    /// Its first cell, counted from the origin.
    pub corner: Position,
    pub planes: &'a [Block],
    pub population: u32,
}

/// Cells at one generation. It never changes, and is cheap to clone.
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// Has the planes that the rule needs.
    pub store: Arc<Store>,
    /// Trimmed, and within the rule's grid.
    pub tree: Tree,
    pub metadata: Arc<Metadata>,
}

impl Snapshot {
    /// The store leaves its budget: whatever works on a snapshot leases its size anew.
    pub fn new(mut store: Store, tree: Tree, metadata: Metadata) -> Result<Self> {
        store.move_to(&Budget::unlimited());
        let tree = store.trim(tree)?;
        metadata.rule.check_bounds(|| store.bounds(tree))?;
        Ok(Self { store: Arc::new(store), tree, metadata: Arc::new(metadata) })
    }

    pub fn empty() -> Self {
        Self { store: Arc::new(Store::new(1, &Budget::unlimited())), tree: Tree::EMPTY, metadata: Arc::default() }
    }

    /// The cells that `fill` adds.
    pub fn build(
        rule: &Rule,
        origin: Point,
        limits: &JobLimits,
        fill: impl FnOnce(&mut Builder) -> Result<()>,
    ) -> Result<Self> {
        let mut builder = Builder::new(Store::obeying(planes_for(rule.states()), limits), origin);
        fill(&mut builder)?;
        let (store, tree) = builder.finish()?;
        Self::new(store, tree, Metadata::of_rule(rule.clone()))
    }

    /// What `make` builds from copies of the sources in a new store, which keeps only the result.
    pub fn derive<const N: usize>(
        sources: [&Self; N],
        metadata: Metadata,
        limits: &JobLimits,
        make: impl FnOnce(&mut Store, [Tree; N]) -> Result<Tree>,
    ) -> Result<Self> {
        let _held = sources.map(|source| source.lease(&limits.budget));
        let mut store = Store::obeying(planes_for(metadata.rule.states()), limits);
        let mut copies = [Tree::EMPTY; N];
        for (copy, source) in copies.iter_mut().zip(sources) {
            if source.rule().states() > metadata.rule.states() {
                metadata.rule.check_state(source.store.highest_state(source.tree))?;
            }
            store.lease_levels(source.tree.level)?;
            *copy = store.import(&source.store, source.tree)?;
        }
        let mut tree = make(&mut store, copies)?;
        store.shed_garbage(&mut tree);
        Self::new(store, tree, metadata)
    }

    /// Other cells, made from these, with the same metadata.
    pub fn map(&self, limits: &JobLimits, make: impl FnOnce(&mut Store, Tree) -> Result<Tree>) -> Result<Self> {
        Self::derive([self], Metadata::clone(&self.metadata), limits, |store, [tree]| make(store, tree))
    }

    pub fn crop(&self, area: &Rect, limits: &JobLimits) -> Result<Self> {
        let _held = self.lease(&limits.budget);
        self.window().view().crop(area, limits)
    }

    /// The same cells under another rule, which must have their states and room for them. If it
    /// [drops the marks](Rule::drops_marks) of a History or Super rule, they are the live cells.
    pub fn with_rule(&self, rule: Rule, limits: &JobLimits) -> Result<Self> {
        let drops_marks = self.rule().has_marks() && rule.drops_marks();
        let metadata = Metadata { rule, ..Metadata::clone(&self.metadata) };
        if drops_marks {
            let _held = self.lease(&limits.budget);
            return Self::derive([], metadata, limits, |store, []| store.import_live(&self.store, self.tree));
        }
        Self::derive([self], metadata, limits, |_, [tree]| Ok(tree))
    }

    /// The same cells with other metadata, whose rule is the same.
    pub fn with_metadata(&self, metadata: Metadata) -> Self {
        Self { metadata: Arc::new(metadata), ..self.clone() }
    }

    /// The same cells, taken to be those of another generation.
    pub fn at_generation(&self, generation: Int) -> Self {
        self.with_metadata(Metadata { generation, ..Metadata::clone(&self.metadata) })
    }

    /// Counts the cells against a budget, for as long as the lease is kept.
    pub fn lease(&self, budget: &Budget) -> Lease {
        let mut lease = budget.lease("the pattern");
        lease.set(self.store.cost());
        lease
    }

    /// The same for one of many snapshots, whose stores add up. It fails if there is no room.
    pub fn keep(&self, budget: &Budget) -> Result<Lease> {
        budget.take("the list of patterns", self.store.cost() + LEAST_STORE_BYTES)
    }

    pub fn window(&self) -> Window<'_> {
        let store = Holder::Borrowed(&self.store);
        Window { store, tree: self.tree, metadata: &self.metadata, generation: self.generation() }
    }

    pub fn rule(&self) -> &Rule {
        &self.metadata.rule
    }

    pub fn generation(&self) -> &Int {
        &self.metadata.generation
    }

    pub fn population(&self) -> Int {
        self.store.population(self.tree)
    }

    pub fn bounds(&self) -> Option<Rect> {
        self.store.bounds(self.tree)
    }

    /// All the runs of cells, in reading order.
    pub fn runs(&self) -> Runs<&Store> {
        Runs::new(&self.store, self.tree, &self.bounds().unwrap_or(Rect::EMPTY))
    }

    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.store.same_cells(self.tree, &other.store, other.tree)
    }
}
