/// A sentence model, with which a room finds entries by their meaning as well as by their words.
///
/// A room never calls it inside a transaction, and goes by words alone when it fails. Its
/// thresholds suit models like all-MiniLM-L6-v2, for which the cosine of unrelated texts is near
/// zero.
///
/// ```
/// use relayroom_core::{Embedder, EmbedError, Room};
///
/// struct Pets;
///
/// impl Embedder for Pets {
///     fn model(&self) -> Option<&str> {
///         Some("pets-1")
///     }
///
///     fn embed(&self, text: &str) -> Result<Option<Vec<f32>>, EmbedError> {
///         let has = |words: [&str; 2]| f32::from(words.iter().any(|word| text.contains(word)));
///         Ok(Some(vec![has(["cat", "kitten"]), has(["dog", "puppy"])]))
///     }
/// }
///
/// Room::in_memory().set_embedder(Pets);
/// ```
pub trait Embedder: Send + Sync {
    /// The model's name, or `None` while there is no model. Vectors are stored under this name, so
    /// it must change whenever they would. It is asked before every search, and should be cheap.
    fn model(&self) -> Option<&str>;

    /// The text's vector, of any length and scale. It is `None` for a text that the model cannot
    /// judge, such as one in a language that it lacks; such a text is ranked by its words alone.
    fn embed(&self, text: &str) -> Result<Option<Vec<f32>>, EmbedError>;
}

/// Why an [`Embedder`] failed.
pub type EmbedError = Box<dyn std::error::Error + Send + Sync>;

impl<E: Embedder + ?Sized> Embedder for std::sync::Arc<E> {
    fn model(&self) -> Option<&str> {
        E::model(self)
    }

    fn embed(&self, text: &str) -> Result<Option<Vec<f32>>, EmbedError> {
        E::embed(self, text)
    }
}
