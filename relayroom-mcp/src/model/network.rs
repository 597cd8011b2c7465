//! The neural network: from tokens to one vector.

use relayroom_core::EmbedError;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, ValueView, op_registry};
use std::{path::Path, sync::Arc};

pub(super) struct Network {
    model: Model,
    thread: Arc<ThreadPool>,
}

impl Network {
    pub(super) fn load(file: &Path) -> Result<Self, EmbedError> {
        // Operators that are not named here stay out of the binary.
        let operators = op_registry!(
            Add,
            Cast,
            Concat,
            DequantizeLinear,
            Div,
            DynamicQuantizeLinear,
            Erf,
            Gather,
            MatMul,
            MatMulInteger,
            Mul,
            Pow,
            ReduceMean,
            Reshape,
            Shape,
            Slice,
            Softmax,
            Sqrt,
            Sub,
            Transpose,
            Unsqueeze
        );
        let model = ModelOptions::with_ops(operators).load_file(file)?;
        Ok(Self { model, thread: Arc::new(ThreadPool::with_num_threads(1)) })
    }

    /// The mean of the tokens' vectors.
    pub(super) fn embed(&self, tokens: &[i32]) -> Result<Vec<f32>, EmbedError> {
        let (ones, zeros) = (vec![1; tokens.len()], vec![0; tokens.len()]);
        let rows = [("input_ids", tokens), ("attention_mask", &ones), ("token_type_ids", &zeros)];
        let mut inputs = Vec::new();
        for (name, row) in rows {
            let batch = ValueView::from_shape([1, row.len()], row)?;
            inputs.push((self.model.node_id(name)?, batch.into()));
        }
        let outputs = [self.model.node_id("last_hidden_state")?];
        let options = RunOptions::default().with_thread_pool(Some(self.thread.clone()));
        let [states] = self.model.run_n(inputs, outputs, Some(options))?;

        let ([_, count, width], states) = states.into_shape_vec::<f32, 3>()?;
        let mean = |part| states[part..].iter().step_by(width).sum::<f32>() / count as f32;
        Ok((0..width).map(mean).collect())
    }
}
