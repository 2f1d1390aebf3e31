//! Adjacency lists in one allocation (compressed sparse rows).

use std::ops::{Index, Range};

#[derive(Clone, Debug)]
pub(crate) struct Lists<T = u32> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy> Lists<T> {
    /// Groups `(list, item)` pairs into `count` lists, keeping their order.
    pub(crate) fn group(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        let filler = pairs.clone().next().map(|(_, item)| item);
        let mut items = filler.map_or_else(Vec::new, |item| vec![item; starts[count + 1] as usize]);
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Adds a list, whose items `fill` appends.
    pub(crate) fn push_with(&mut self, fill: impl FnOnce(&mut Vec<T>)) {
        fill(&mut self.items);
        self.starts.push(self.items.len() as u32);
    }

    pub(crate) fn for_each_mut(&mut self, mut change: impl FnMut(&mut [T])) {
        self.starts.windows(2).for_each(|ends| change(&mut self.items[ends[0] as usize..ends[1] as usize]));
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn item_count(&self) -> usize {
        self.items.len()
    }

    /// The items of all the lists, one list after another.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies among the [items](Self::items).
    pub(crate) fn range(&self, list: u32) -> Range<u32> {
        self.starts[list as usize]..self.starts[list as usize + 1]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    /// Every `(list, item)`.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (u32, T)> + Clone {
        self.iter().zip(0..).flat_map(|(items, list)| items.iter().map(move |&item| (list, item)))
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    fn index(&self, list: u32) -> &[T] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}
