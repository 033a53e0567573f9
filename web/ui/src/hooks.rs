//! Hooks for work that outlives a render.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::Shared;

/// The answer to `ask(question)` once it has come, and never the answer to an earlier question.
#[hook]
pub fn use_answer<Question, Answer, Asking, Ask>(question: Question, ask: Ask) -> Option<Shared<Answer>>
where
    Question: Clone + PartialEq + 'static,
    Answer: 'static,
    Asking: Future<Output = Option<Answer>> + 'static,
    Ask: FnOnce(Question) -> Asking + 'static,
{
    let answered = use_state(|| None::<(Question, Shared<Answer>)>);
    let setter = answered.setter();
    use_effect_with(question.clone(), move |question| {
        let (question, is_wanted) = (question.clone(), Rc::new(Cell::new(true)));
        let is_still_wanted = is_wanted.clone();
        spawn_local(async move {
            if let Some(answer) = ask(question.clone()).await.filter(|_| is_still_wanted.get()) {
                setter.set(Some((question, Shared::new(answer))));
            }
        });
        move || is_wanted.set(false)
    });
    answered.as_ref().filter(|(asked, _)| *asked == question).map(|(_, answer)| answer.clone())
}

/// The latest value that was not `None`, so that what is shown stays until its successor has come.
#[hook]
pub fn use_last<T: Clone + 'static>(value: Option<T>) -> Option<T> {
    let last = use_mut_ref(|| None);
    let value = value.or(last.take());
    last.replace(value.clone());
    value
}

/// Holds the latest render's `value`, for a handler that outlives the render which made it.
#[hook]
pub fn use_latest<T: Clone + 'static>(value: T) -> Rc<RefCell<T>> {
    let latest = use_mut_ref(|| value.clone());
    latest.replace(value);
    latest
}

/// Listens on the window, with the latest render's handler.
#[hook]
pub fn use_listener<E: JsCast + 'static>(event: &'static str, handler: Callback<E>) {
    use_listener_in(EventListenerPhase::Bubble, event, handler);
}

/// Like [`use_listener`]. In the capture phase, it hears an event before any element does.
#[hook]
pub fn use_listener_in<E: JsCast + 'static>(
    phase: EventListenerPhase,
    event: &'static str,
    handler: Callback<E>,
) {
    let latest = use_latest(handler);
    use_memo((), move |()| {
        let options = EventListenerOptions { phase, passive: false };
        EventListener::new_with_options(&gloo::utils::window(), event, options, move |event| {
            let handler = latest.borrow().clone();
            handler.emit(event.clone().unchecked_into());
        })
    });
}

/// Whenever `occasion` changes, calls `then` after the wait, if there is one. The next change cancels that.
#[hook]
pub fn use_timeout<T: PartialEq + 'static>(occasion: T, milliseconds: Option<u32>, then: Callback<()>) {
    use_effect_with(occasion, move |_| {
        let timer = milliseconds.map(|wait| Timeout::new(wait, move || then.emit(())));
        move || drop(timer)
    });
}
