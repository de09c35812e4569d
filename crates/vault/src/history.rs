//! Putting one thing's records in order, whatever order their logs were read in.

use std::collections::BTreeMap;

use tacita_store::Version;

/// The records of one thing, each with those that it replaces.
pub(crate) struct History<T>(BTreeMap<Version, (Vec<Version>, T)>);

/// One record in its place.
pub(crate) struct Step<T> {
    pub(crate) version: Version,
    /// The places of the records that it replaces, in order.
    pub(crate) parents: Vec<usize>,
    /// Whether none replaces it.
    pub(crate) is_head: bool,
    pub(crate) body: T,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> History<T> {
    pub(crate) fn add(&mut self, version: Version, replaces: Vec<Version>, body: T) {
        self.0.insert(version, (replaces, body));
    }

    /// Lets a copy go with its original: a record that `is_copy` is replaced by each that `is_original` and replaces
    /// what it does.
    pub(crate) fn follow_copies(
        &mut self,
        is_copy: impl Fn(&T) -> bool,
        is_original: impl Fn(&T) -> bool,
    ) {
        let mut copies = BTreeMap::<Version, Vec<Version>>::new();
        for (version, (replaces, _)) in self.0.iter().filter(|(_, (_, body))| is_copy(body)) {
            let originals =
                replaces.iter().filter(|it| self.0.get(it).is_some_and(|it| is_original(&it.1)));
            originals.for_each(|original| copies.entry(*original).or_default().push(*version));
        }
        for (replaces, _) in self.0.values_mut().filter(|(_, body)| is_original(body)) {
            let followed =
                Vec::from_iter(replaces.iter().filter_map(|it| copies.get(it)).flatten());
            replaces.extend(followed);
        }
    }

    /// Each record after those that it replaces, and the heads last, by `rank`. What that leaves
    /// open goes by the length of a record's history, and then by its version.
    pub(crate) fn ordered<R: Ord>(self, rank: impl Fn(&T) -> R) -> Vec<Step<T>> {
        let depths = self.depths();
        let mut is_head: BTreeMap<_, _> = self.0.keys().map(|version| (*version, true)).collect();
        for (version, (replaces, _)) in &self.0 {
            for parent in replaces.iter().filter(|parent| depths.get(*parent) < depths.get(version))
            {
                is_head.entry(*parent).and_modify(|is_head| *is_head = false);
            }
        }
        let mut records: Vec<_> = self.0.into_iter().collect();
        records.sort_by_key(|(version, (_, body))| {
            (is_head[version].then(|| rank(body)), depths[version])
        });
        let mut places = BTreeMap::new();
        (records.into_iter().enumerate())
            .map(|(place, (version, (replaces, body)))| {
                let mut parents: Vec<usize> =
                    replaces.iter().filter_map(|parent| places.get(parent).copied()).collect();
                parents.sort_unstable();
                places.insert(version, place);
                Step { version, parents, is_head: is_head[&version], body }
            })
            .collect()
    }

    /// The longest way back from each record. Honest records form no circle; any that do come last.
    fn depths(&self) -> BTreeMap<Version, usize> {
        let mut children = BTreeMap::<Version, Vec<Version>>::new();
        let mut waiting = BTreeMap::new();
        for (version, (replaces, _)) in &self.0 {
            let parents = replaces.iter().filter(|parent| self.0.contains_key(parent));
            waiting.insert(*version, parents.clone().count());
            parents.for_each(|parent| children.entry(*parent).or_default().push(*version));
        }
        let mut depths: BTreeMap<_, _> =
            self.0.keys().map(|version| (*version, usize::MAX)).collect();
        let mut level: Vec<_> =
            self.0.keys().copied().filter(|version| waiting[version] == 0).collect();
        let mut depth = 0;
        while !level.is_empty() {
            for version in std::mem::take(&mut level) {
                depths.insert(version, depth);
                for child in children.remove(&version).unwrap_or_default() {
                    let parents = waiting.entry(child).or_default();
                    *parents -= 1;
                    level.extend((*parents == 0).then_some(child));
                }
            }
            depth += 1;
        }
        depths
    }
}
