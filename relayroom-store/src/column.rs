//! How Rust values become column values.

use relayroom_trust::State;
use serde::{Serialize, de::DeserializeOwned};
use std::borrow::Cow;

/// What one column of one row holds. Text and bytes sort bytewise.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value<'a> {
    /// No value.
    Null,
    /// A whole number.
    Integer(i64),
    /// Any Unicode text, NUL included.
    Text(Cow<'a, str>),
    /// Any bytes.
    Bytes(Cow<'a, [u8]>),
}

impl Value<'_> {
    /// The same value, owning its data.
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
            Self::Bytes(bytes) => Value::Bytes(Cow::Owned(bytes.into_owned())),
        }
    }

    /// The same value, borrowing its data.
    pub fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(*number),
            Self::Text(text) => Value::Text(Cow::Borrowed(text)),
            Self::Bytes(bytes) => Value::Bytes(Cow::Borrowed(bytes)),
        }
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

/// Which kind of [`Value`] a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// [`Value::Integer`]
    Integer,
    /// [`Value::Text`]
    Text,
    /// [`Value::Bytes`]
    Bytes,
}

/// A type that a record's field may have.
pub trait Column: Sized {
    /// The column's type.
    const TYPE: ColumnType;
    /// Whether it may be null.
    const NULLABLE: bool = false;

    /// The stored form.
    fn to_value(&self) -> Value<'_>;

    /// The field again, or `None` if the stored form is damaged.
    fn from_value(value: Value<'_>) -> Option<Self>;
}

/// Text that does not have the form that its type needs. It displays that form.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct InvalidText(pub(crate) String);

macro_rules! column {
    ($type:ty as $kind:ident, |$field:ident| $encode:expr, |$value:ident| $decode:expr) => {
        impl $crate::Column for $type {
            const TYPE: $crate::ColumnType = $crate::ColumnType::$kind;

            fn to_value(&self) -> $crate::Value<'_> {
                let $field = self;
                $crate::Value::$kind($encode)
            }

            fn from_value($value: $crate::Value<'_>) -> Option<Self> {
                $decode
            }
        }
    };
}

/// Stores each type as JSON text. For values that are only ever read whole.
macro_rules! json_columns {
    ($($type:ty),+ $(,)?) => {$(
        column!($type as Text, |field| $crate::column::to_json(field).into(), |value| {
            $crate::column::from_json(&value)
        });
    )+};
}

/// Gives a type with `Display` and `FromStr` the same form in JSON.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares an enum whose variants are words, the same in a column, in JSON and on a command line.
macro_rules! words {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            /// Every variant's word.
            pub const WORDS: &[&str] = &[$($word),+];

            /// The variant's word.
            pub const fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::InvalidText;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                let is_it = |known: &Self| known.as_str().eq_ignore_ascii_case(word.trim());
                let unknown = || $crate::InvalidText(format!("one of: {}", Self::WORDS.join(", ")));
                Self::ALL.iter().copied().find(is_it).ok_or_else(unknown)
            }
        }

        serde_as_text!($name);
        column!($name as Text, |word| word.as_str().into(), |value| value.text()?.parse().ok());
    };
}

pub(crate) fn to_json(field: &impl Serialize) -> String {
    serde_json::to_string(field).expect("records hold only maps with text keys")
}

pub(crate) fn from_json<T: DeserializeOwned>(value: &Value<'_>) -> Option<T> {
    serde_json::from_str(value.text()?).ok()
}

column!(i64 as Integer, |number| *number, |value| value.integer());
column!(u32 as Integer, |number| i64::from(*number), |value| value.integer()?.try_into().ok());
column!(bool as Integer, |flag| i64::from(*flag), |value| Some(value.integer()? != 0));
column!(String as Text, |text| text.into(), |value| value.text().map(str::to_owned));
column!(Box<[u8]> as Bytes, |bytes| Cow::Borrowed(&**bytes), |value| value.bytes().map(Box::from));
column!([u8; 32] as Bytes, |hash| hash.into(), |value| value.bytes()?.try_into().ok());
column!(State as Text, |state| state.as_str().into(), |value| value.text()?.parse().ok());

impl<T: Serialize + DeserializeOwned> Column for Vec<T> {
    const TYPE: ColumnType = ColumnType::Text;

    fn to_value(&self) -> Value<'_> {
        Value::Text(to_json(self).into())
    }

    fn from_value(value: Value<'_>) -> Option<Self> {
        if value.text()? == "[]" { Some(Vec::new()) } else { from_json(&value) }
    }
}

impl<T: Column> Column for Option<T> {
    const TYPE: ColumnType = T::TYPE;
    const NULLABLE: bool = true;

    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, T::to_value)
    }

    fn from_value(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Null => Some(None),
            value => T::from_value(value).map(Some),
        }
    }
}

/// For `#[serde(with = "…")]` on a [`State`], whose own crate has no dependencies.
pub mod state_as_text {
    use relayroom_trust::State;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    /// Writes the state's name.
    pub fn serialize<S: Serializer>(state: &State, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(state.as_str())
    }

    /// Reads a state's name.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<State, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
