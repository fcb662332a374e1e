//! Which kernel steps the cubes of a rule.

use super::blocks::Kernel;
use super::cellwise::Method;
use super::cube::CubeKernel;
use super::history::HistoryKernel;
use crate::rule::{Behaviour, Rule};

/// `kernel` is the rule's own. Under Larger than Life, cubes would have sides too thick to repeat.
pub(crate) fn cube_kernel(rule: &Rule, kernel: &Kernel) -> Option<Box<dyn CubeKernel>> {
    if let Behaviour::Diagram(diagram) = &rule.behaviour
        && let Some(history) = diagram.history
    {
        return Some(Box::new(HistoryKernel::new(history)));
    }
    match kernel.cellwise.as_ref().map(|cellwise| &cellwise.method) {
        None => Some(Box::new(kernel.clone())),
        Some(Method::Walk(walker)) => Some(Box::new(walker.clone())),
        Some(Method::Count(_)) => None,
    }
}
