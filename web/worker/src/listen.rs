//! A worker's message loop: each message is a call, and gets one reply, in order. A number
//! that comes before a reply is that call's progress.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::Session;

pub fn listen(answer: fn(&mut Session, Vec<u8>) -> Vec<u8>) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let (replies, news) = (scope.clone(), scope.clone());
    let mut session = Session::new(move |percent| _ = news.post_message(&percent.into()));
    let on_message = Closure::<dyn FnMut(_) -> _>::new(move |event: MessageEvent| {
        let reply = Uint8Array::from(&answer(&mut session, Uint8Array::new(&event.data()).to_vec())[..]);
        replies.post_message_with_transfer(&reply, &Array::of1(&reply.buffer()))
    });
    scope.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    // Messages that arrive while the module loads are lost, so the page waits for this one.
    scope.post_message(&JsValue::NULL)
}
