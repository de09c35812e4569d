//! Keeps what is costly to work out, within a budget.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Each key is a hash of its value, so nothing in it goes stale. The least recently used goes first.
pub(crate) struct Cache<K, V> {
    budget: usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    slots: HashMap<K, Slot<V>>,
    weight: usize,
    turn: u64,
}

struct Slot<V> {
    value: Arc<V>,
    weight: usize,
    used: u64,
}

impl<K: Copy + Eq + Hash, V> Cache<K, V> {
    pub(crate) fn new(budget: usize) -> Self {
        Self { budget, state: Mutex::new(State { slots: HashMap::new(), weight: 0, turn: 0 }) }
    }

    pub(crate) fn get(&self, key: K) -> Option<Arc<V>> {
        let state = &mut *self.lock();
        let slot = state.slots.get_mut(&key)?;
        state.turn += 1;
        slot.used = state.turn;
        Some(Arc::clone(&slot.value))
    }

    /// A value that alone is over the budget stays until the next one comes.
    pub(crate) fn insert(&self, key: K, value: Arc<V>, weight: usize) {
        let state = &mut *self.lock();
        state.remove(key);
        while state.weight + weight > self.budget
            && let Some((&oldest, _)) = state.slots.iter().min_by_key(|(_, slot)| slot.used)
        {
            state.remove(oldest);
        }
        state.turn += 1;
        state.weight += weight;
        state.slots.insert(key, Slot { value, weight, used: state.turn });
    }

    fn lock(&self) -> MutexGuard<'_, State<K, V>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Eq + Hash, V> State<K, V> {
    fn remove(&mut self, key: K) {
        self.weight -= self.slots.remove(&key).map_or(0, |slot| slot.weight);
    }
}
