//! Where in the code the parts of a catalog were written.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Name, Place, Source, Span};

/// The places of a catalog's resources, attributes and arrows. A stored catalog has none.
///
/// Resources are named by their index in the catalog. Filling it is cheap, since every compile
/// does, and only what is wrong or has changed is ever looked up.
#[derive(Clone, Debug, Default)]
pub struct Places {
    sources: Vec<Arc<Source>>,
    /// The index of each source, by its address.
    numbers: FxHashMap<usize, u32>,
    /// Sorted by resource.
    attributes: Vec<(u32, Option<Name>, Spot)>,
    arrows: Vec<((u32, Name, u32), Spot)>,
}

#[derive(Clone, Copy, Debug)]
struct Spot {
    source: u32,
    span: Span,
}

impl Places {
    fn spot(&mut self, source: &Arc<Source>, span: Span) -> Spot {
        let last = self.attributes.last().map(|(.., spot)| spot.source);
        let number = last.filter(|last| Arc::ptr_eq(&self.sources[*last as usize], source));
        let number = number.unwrap_or_else(|| {
            *self.numbers.entry(Arc::as_ptr(source).addr()).or_insert_with(|| {
                self.sources.push(Arc::clone(source));
                self.sources.len() as u32 - 1
            })
        });
        Spot { source: number, span }
    }

    /// Records the place of an attribute, or with none of the resource. No earlier resource may follow.
    #[inline]
    pub fn add(
        &mut self,
        resource: usize,
        attribute: Option<Name>,
        source: &Arc<Source>,
        span: Span,
    ) {
        let spot = self.spot(source, span);
        self.attributes.push((resource as u32, attribute, spot));
    }

    /// Records the place of an arrow, which became the `before` or `notify` of `from`.
    pub fn add_arrow(
        &mut self,
        from: usize,
        attribute: Name,
        to: usize,
        source: &Arc<Source>,
        span: Span,
    ) {
        let spot = self.spot(source, span);
        self.arrows.push(((from as u32, attribute, to as u32), spot));
    }

    /// The first line of the code.
    fn place(&self, Spot { source, span }: Spot) -> Place {
        let source = &self.sources[source as usize];
        let line = source.text().get(span.range()).and_then(|text| text.lines().next());
        source.place(Span { start: span.start, end: span.start + line.map_or(0, str::len) as u32 })
    }

    fn find(&self, resource: usize, attribute: Option<Name>) -> Option<Place> {
        let first = self.attributes.partition_point(|(own, ..)| (*own as usize) < resource);
        let mut own =
            self.attributes[first..].iter().take_while(|(own, ..)| *own as usize == resource);
        own.find(|(_, name, _)| *name == attribute).map(|(.., spot)| self.place(*spot))
    }

    /// Where a resource was declared.
    pub fn resource(&self, resource: usize) -> Option<Place> {
        self.find(resource, None)
    }

    /// Where an attribute got its value: in the declaration, a default or an override.
    pub fn attribute(&self, resource: usize, attribute: Name) -> Option<Place> {
        self.find(resource, Some(attribute))
    }

    /// The arrow that put `to` into the `before` or `notify` of `from`.
    pub fn arrow(&self, from: usize, attribute: Name, to: usize) -> Option<Place> {
        let wanted = (from as u32, attribute, to as u32);
        self.arrows.iter().find(|(arrow, _)| *arrow == wanted).map(|(_, spot)| self.place(*spot))
    }
}
