//! Real servers and databases, for the tests and the benchmark. Each lasts until it is dropped, and a
//! failure to start one panics.
#![cfg(unix)]

mod database;
mod server;

pub use database::Database;
pub use server::{OPERATOR_TOKEN, Server};
