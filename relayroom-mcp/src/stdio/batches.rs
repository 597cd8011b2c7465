//! The answers to a batch go out together, once the last of them is ready.

use rmcp::model::RequestId;
use serde_json::Value;

#[derive(Default)]
pub(super) struct Batch {
    pub(super) awaited: Vec<RequestId>,
    pub(super) answers: Vec<Value>,
}

/// The batches that have yet to be answered.
#[derive(Default)]
pub(super) struct Batches(Vec<Batch>);

impl Batches {
    pub(super) fn open(&mut self, batch: Batch) {
        self.0.push(batch);
    }

    /// Stops waiting for a request, and gives the answers of its batch if it is in one.
    pub(super) fn settle(&mut self, id: &RequestId) -> Option<&mut Vec<Value>> {
        let batch = self.0.iter_mut().find(|batch| batch.awaited.contains(id))?;
        batch.awaited.retain(|awaited| awaited != id);
        Some(&mut batch.answers)
    }

    /// Takes the batches that wait for nothing more and have something to say.
    pub(super) fn finished(&mut self) -> Vec<Vec<Value>> {
        let finished = self.0.extract_if(.., |batch| batch.awaited.is_empty());
        finished.map(|batch| batch.answers).filter(|answers| !answers.is_empty()).collect()
    }
}
