//! The model lab's worker: its message loop, and the browser's clock and files.

mod session;

use std::rc::Rc;

use bytes::Bytes;
use cyclelab_lab::Host;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent, Performance};

use self::session::Session;

struct Browser {
    scope: DedicatedWorkerGlobalScope,
    clock: Performance,
}

impl Host for Browser {
    fn now(&self) -> f64 {
        self.clock.now() / 1000.0
    }

    fn tell(&self, status: &str) {
        _ = self.scope.post_message(&status.into());
    }
}

/// A piece at a time, so that it is never in memory twice.
fn read(blob: &Blob) -> Result<Bytes, String> {
    const PIECE: usize = 8 << 20;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(blob.size() as usize).map_err(|_| "this tab has no room for that file")?;
    bytes.resize(blob.size() as usize, 0);
    for (start, piece) in (0..).step_by(PIECE).zip(bytes.chunks_mut(PIECE)) {
        let slice = blob.slice_with_f64_and_f64(start as f64, (start + piece.len()) as f64);
        let buffer = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        Uint8Array::new(&buffer.map_err(|_| "the browser could not read the file. Open it again")?.into())
            .copy_to(piece);
    }
    Ok(bytes.into())
}

fn main() -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let clock = scope.performance().ok_or("there is no clock")?;
    let (mut session, replies) =
        (Session::new(Rc::new(Browser { scope: scope.clone(), clock })), scope.clone());
    let on_message = Closure::<dyn FnMut(_) -> _>::new(move |event: MessageEvent| {
        let message = Array::from(&event.data());
        let question = Uint8Array::new(&message.get(0)).to_vec();
        let parts = session.answer(&question, &|at| read(message.get(at as u32 + 1).unchecked_ref()));
        let arrays = Vec::from_iter(parts.into_iter().map(|part| Uint8Array::from(&part[..])));
        replies.post_message_with_transfer(
            &arrays.iter().collect::<Array>(),
            &arrays.iter().map(Uint8Array::buffer).collect::<Array>(),
        )
    });
    scope.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    // Messages that arrive while the module loads are lost, so the page waits for this one.
    scope.post_message(&JsValue::NULL)
}
