//! Shared state that changes by actions.
//!
//! Yew's own reducer handle always reads the latest state. A [`Store`] is a snapshot instead, so that
//! work which began on one state, such as a run or a frame, never sees half of another.

use std::ops::Deref;
use std::rc::Rc;

use yew::prelude::*;

pub trait Model: Clone + Default + 'static {
    type Action: Clone;

    fn apply(&mut self, action: Self::Action);
}

pub struct Reducer<M>(Rc<M>);

impl<M: Model> Reducible for Reducer<M> {
    type Action = M::Action;

    fn reduce(self: Rc<Self>, action: M::Action) -> Rc<Self> {
        let mut model = (*self.0).clone();
        model.apply(action);
        Rc::new(Self(Rc::new(model)))
    }
}

pub type Dispatcher<M> = UseReducerDispatcher<Reducer<M>>;

#[derive(Clone)]
pub struct Store<M: Model> {
    model: Rc<M>,
    dispatcher: Dispatcher<M>,
}

#[hook]
pub fn use_store<M: Model>() -> Store<M> {
    let reducer = use_reducer(|| Reducer(Rc::default()));
    Store { model: Rc::clone(&reducer.0), dispatcher: reducer.dispatcher() }
}

impl<M: Model> Store<M> {
    pub fn dispatch(&self, action: M::Action) {
        self.dispatcher.dispatch(action);
    }

    pub fn dispatcher(&self) -> Dispatcher<M> {
        self.dispatcher.clone()
    }

    /// An event handler that dispatches.
    pub fn on<E: 'static>(&self, action: impl Fn(E) -> M::Action + 'static) -> Callback<E> {
        let dispatcher = self.dispatcher();
        Callback::from(move |event| dispatcher.dispatch(action(event)))
    }

    /// An event handler that is given this snapshot of the store.
    pub fn handler<E>(&self, handle: impl Fn(&Self, E) + 'static) -> Callback<E> {
        let store = self.clone();
        Callback::from(move |event| handle(&store, event))
    }

    pub fn click(&self, action: M::Action) -> Callback<MouseEvent> {
        self.on(move |_| action.clone())
    }
}

impl<M: Model> PartialEq for Store<M> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.model, &other.model)
    }
}

impl<M: Model> Deref for Store<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.model
    }
}
