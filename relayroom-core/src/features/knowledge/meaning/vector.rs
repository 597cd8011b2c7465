//! A text's meaning, a byte to a dimension.

/// A direction. Only the angle between two vectors matters.
pub(super) struct Vector {
    parts: Box<[i8]>,
    length: f32,
}

impl Vector {
    /// `None` if it has no direction.
    pub(super) fn quantized(parts: &[f32]) -> Option<Self> {
        let largest = parts.iter().map(|part| part.abs()).fold(0.0, f32::max);
        let scale = f32::from(i8::MAX) / largest;
        Self::of(parts.iter().map(|part| (part * scale).round() as i8).collect())
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::of(bytes.iter().map(|byte| byte.cast_signed()).collect())
    }

    fn of(parts: Box<[i8]>) -> Option<Self> {
        let length = (dot(&parts, &parts) as f32).sqrt();
        (length > 0.0).then_some(Self { parts, length })
    }

    pub(super) fn to_bytes(&self) -> Box<[u8]> {
        self.parts.iter().map(|part| part.cast_unsigned()).collect()
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        dot(&self.parts, &other.parts) as f32 / (self.length * other.length)
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}
