//! Finds the callbacks that only JavaScript's proxies keep alive, through Python's objects.
//!
//! A callback that uses the proxy of the object that holds it is a cycle through both heaps, which
//! neither collector sees. So Python's part of the graph is handed to JavaScript, which mirrors it for
//! one collection. As in Python's own collector, an object counts as held from elsewhere if it has more
//! references than the graph explains.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyType};
use pyo3::{ffi, intern};

use super::handles;
use crate::javascript::{JsValue, Kept};

/// The references that are followed from one proxy. Whatever lies beyond counts as held from elsewhere.
const MOST_REFERENCES: usize = 20_000;

struct Node<'py> {
    object: Bound<'py, PyAny>,
    /// The references to it that are accounted for.
    explained: isize,
    children: Vec<usize>,
}

/// The objects between proxies and callbacks. Each is known by a number.
#[derive(Default)]
pub struct Mirror {
    /// From an object to one that it holds.
    pub edges: Vec<(usize, usize)>,
    /// From a position in the list of handles to its object.
    pub proxies: Vec<(usize, usize)>,
    pub callbacks: Vec<(usize, Arc<Kept>)>,
}

struct Graph<'py> {
    nodes: Vec<Node<'py>>,
    by_address: HashMap<usize, usize>,
    get_referents: Bound<'py, PyAny>,
}

/// Whether a path to a callback may lead through it. Modules, their variables and classes last anyway.
fn is_worth_following(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    // SAFETY: the GIL is held, and the type is live.
    let flags = unsafe { ffi::PyType_GetFlags(object.get_type_ptr()) };
    if flags & ffi::Py_TPFLAGS_HAVE_GC == 0 {
        return Ok(object.is_exact_instance_of::<JsValue>());
    }
    if let Ok(dict) = object.cast_exact::<PyDict>() {
        return Ok(dict.len() < MOST_REFERENCES && !dict.contains(intern!(dict.py(), "__spec__"))?);
    }
    if let Ok(list) = object.cast::<PyList>() {
        return Ok(list.len() < MOST_REFERENCES);
    }
    Ok(!object.is_instance_of::<PyModule>() && !object.is_instance_of::<PyType>())
}

impl<'py> Graph<'py> {
    /// Accounts for one reference to an object, and gives its number. A new one joins `unvisited`.
    fn refer_to(&mut self, object: Bound<'py, PyAny>, unvisited: &mut VecDeque<usize>) -> usize {
        let number = *self.by_address.entry(object.as_ptr() as usize).or_insert_with(|| {
            // The node's own reference is the first.
            self.nodes.push(Node { object, explained: 1, children: Vec::new() });
            unvisited.push_back(self.nodes.len() - 1);
            self.nodes.len() - 1
        });
        self.nodes[number].explained += 1;
        number
    }

    /// Adds a proxy's object and what lies near it, and gives its number.
    fn add(&mut self, object: Bound<'py, PyAny>) -> PyResult<usize> {
        let (mut unvisited, mut followed) = (VecDeque::new(), 0);
        let first = self.refer_to(object, &mut unvisited);
        while let Some(parent) = unvisited.pop_front().filter(|_| followed < MOST_REFERENCES) {
            let referents = self.get_referents.call1((&self.nodes[parent].object,))?;
            for child in referents.cast::<PyList>()? {
                followed += 1;
                if is_worth_following(&child)? {
                    let child = self.refer_to(child, &mut unvisited);
                    self.nodes[parent].children.push(child);
                }
            }
        }
        Ok(first)
    }

    fn mirror(&self, proxies: Vec<(usize, usize)>) -> Mirror {
        let numbers = 0..self.nodes.len();
        let is_unexplained = |&at: &usize| {
            // SAFETY: the object is live, and the GIL is held.
            unsafe { ffi::Py_REFCNT(self.nodes[at].object.as_ptr()) != self.nodes[at].explained }
        };
        let children: Vec<_> = self.nodes.iter().map(|node| node.children.clone()).collect();
        let is_held = reached(numbers.clone().filter(is_unexplained).collect(), &children);

        let mut parents = vec![Vec::new(); self.nodes.len()];
        let mut callbacks = Vec::new();
        for at in numbers.filter(|&at| !is_held[at]) {
            children[at].iter().for_each(|&child| parents[child].push(at));
            let kept = self.nodes[at].object.cast::<JsValue>().ok().map(|value| &value.get().0);
            // A call that is on its way to the event loop holds the function too.
            let is_free = |kept: &&Arc<Kept>| {
                Arc::strong_count(kept) == 1 && kept.thread.env_if_here().is_some()
            };
            callbacks.extend(kept.filter(is_free).map(|kept| (at, kept.clone())));
        }
        let matters = reached(callbacks.iter().map(|&(at, _)| at).collect(), &parents);
        let edges_to =
            |(child, all): (usize, Vec<usize>)| all.into_iter().map(move |at| (at, child));
        let edges = parents.into_iter().enumerate().filter(|&(at, _)| matters[at]);
        Mirror {
            edges: edges.flat_map(edges_to).collect(),
            proxies: proxies.into_iter().filter(|&(_, at)| matters[at]).collect(),
            callbacks,
        }
    }
}

/// For each node, whether `edges` lead to it from one of `waiting`.
fn reached(mut waiting: Vec<usize>, edges: &[Vec<usize>]) -> Vec<bool> {
    let mut is_reached = vec![false; edges.len()];
    while let Some(at) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[at], true) {
            waiting.extend(&edges[at]);
        }
    }
    is_reached
}

/// The mirror for the proxies that have these handles.
pub fn mirror_of(py: Python<'_>, handles: &[i64]) -> PyResult<Mirror> {
    let gc = py.import("gc")?;
    let get_referents = gc.getattr("get_referents")?;
    let mut graph = Graph { nodes: Vec::new(), by_address: HashMap::new(), get_referents };
    let mut find = || {
        let mut proxies = Vec::new();
        for (position, &handle) in handles.iter().enumerate() {
            // Beside the table and us, a queued call may hold it.
            let Some(held) = handles::get(handle).filter(|it| Arc::strong_count(it) == 2) else {
                continue;
            };
            if is_worth_following(held.bind(py))? {
                proxies.push((position, graph.add(held.bind(py).clone())?));
            }
        }
        Ok(graph.mirror(proxies))
    };
    // A finalizer would run bytecode, and so let other threads change the counts.
    let was_enabled = gc.call_method0("isenabled")?.is_truthy()?;
    gc.call_method0("disable")?;
    let mirror = find();
    if was_enabled {
        gc.call_method0("enable")?;
    }
    mirror
}
