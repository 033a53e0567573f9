//! Floats of 8 bits or fewer.

/// The layout of a small float: a sign, then the exponent, then the fraction.
#[derive(Clone, Copy)]
pub(crate) struct Minifloat {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The largest finite value. Any code above it is an infinity or NaN.
    pub largest: f32,
    /// Whether a value past the largest becomes an infinity. Otherwise it saturates.
    has_infinity: bool,
}

pub(crate) const E4M3: Minifloat =
    Minifloat { exponent_bits: 4, fraction_bits: 3, largest: 240.0, has_infinity: true };
pub(crate) const E4M3_FINITE: Minifloat = Minifloat { largest: 448.0, has_infinity: false, ..E4M3 };
pub(crate) const E5M2: Minifloat =
    Minifloat { exponent_bits: 5, fraction_bits: 2, largest: 57344.0, has_infinity: true };
pub(crate) const E2M1: Minifloat =
    Minifloat { exponent_bits: 2, fraction_bits: 1, largest: 6.0, has_infinity: false };

impl Minifloat {
    /// How many bits one value takes.
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The code of a value's size, rounded to the nearest with ties to even. It may lie past the largest.
    fn code_of_size(self, size: f32) -> u32 {
        let exponent = libm::ilogbf(size).clamp(self.least_exponent(), 64);
        let steps = libm::ldexpf(size, self.fraction_bits as i32 - exponent).round_ties_even();
        (((exponent - self.least_exponent()) as u32) << self.fraction_bits).saturating_add(steps as u32)
    }

    pub fn encode(self, value: f32) -> u32 {
        let sign_bit = 1 << (self.bits() - 1);
        let ceiling = self.code_of_size(self.largest) + u32::from(self.has_infinity);
        let size = if value.is_nan() { sign_bit - 1 } else { self.code_of_size(value.abs()).min(ceiling) };
        size | if value.is_sign_negative() { sign_bit } else { 0 }
    }

    /// The value of the lowest [`Self::bits`] of `code`.
    pub fn decode(self, code: u32) -> f32 {
        let fraction = code & ((1 << self.fraction_bits) - 1);
        let exponent = (code >> self.fraction_bits) & ((1 << self.exponent_bits) - 1);
        let steps = fraction | u32::from(exponent > 0) << self.fraction_bits;
        let scale = exponent.max(1) as i32 - 1 + self.least_exponent() - self.fraction_bits as i32;
        let size = match libm::ldexpf(steps as f32, scale) {
            size if size <= self.largest => size,
            _ if self.has_infinity && fraction == 0 => f32::INFINITY,
            _ => f32::NAN,
        };
        if code >> (self.bits() - 1) & 1 == 1 { -size } else { size }
    }
}

#[test]
fn e5m2_is_the_top_half_of_a_float16_and_every_format_rounds_to_its_nearest_value() {
    for code in 0..256 {
        let (own, expected) = (E5M2.decode(code), half::f16::from_bits((code as u16) << 8).to_f32());
        assert!(own.to_bits() == expected.to_bits() || (own.is_nan() && expected.is_nan()), "{code}");
    }
    let positive = Vec::from_iter((0..8).map(|code| E2M1.decode(code)));
    assert_eq!(positive, [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0]);
    let mut random = fastrand::Rng::with_seed(1);
    for format in [E4M3, E4M3_FINITE, E5M2, E2M1] {
        for _ in 0..2000 {
            let value = format.largest * (2.0 * random.f32() - 1.0).powi(9);
            let nearest = (0..1 << format.bits())
                .map(|code| (format.decode(code) - value).abs())
                .fold(f32::MAX, f32::min);
            assert_eq!((format.decode(format.encode(value)) - value).abs(), nearest);
        }
    }
    assert_eq!([E4M3, E4M3_FINITE].map(|format| format.decode(format.encode(1e9))), [f32::INFINITY, 448.0]);
}
