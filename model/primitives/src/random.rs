//! Ruby's seeded random numbers, draw for draw.

use num_bigint::{BigInt, BigUint};
use rand_mt::Mt;

/// The generator behind Ruby's `Random.new(seed)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(Box<Mt>);

impl Random {
    /// Seeds a generator. Like Ruby, it ignores the seed's sign.
    pub fn new(seed: impl Into<BigInt>) -> Random {
        let mut key = seed.into().magnitude().to_u32_digits();
        // Ruby takes a top word of 1 for a mere guard against leading zeros.
        if let [_, .., 1] = key[..] {
            key.pop();
        }
        Random(Box::new(match key[..] {
            [] => Mt::new(0),
            [word] => Mt::new(word),
            _ => Mt::new_with_key(key.iter().copied()),
        }))
    }

    /// `rand(bound)`: an integer from 0 to just below `bound`. A bound of 0 gives 0.
    pub fn below(&mut self, bound: u64) -> u64 {
        let most = bound.saturating_sub(1);
        let mut words = [most as u32, (most >> 32) as u32];
        let used = (64 - most.leading_zeros()).div_ceil(32) as usize;
        self.draw_at_most(&mut words[..used]);
        u64::from(words[0]) | u64::from(words[1]) << 32
    }

    /// [`Random::below`] for a positive bound of any size.
    pub fn below_big(&mut self, bound: &BigInt) -> BigInt {
        let mut words = (bound - 1u8).magnitude().to_u32_digits();
        self.draw_at_most(&mut words);
        BigUint::new(words).into()
    }

    /// Replaces a number, low word first, by one no greater. Words are drawn from the top, and
    /// the draw starts again as soon as it is too large.
    fn draw_at_most(&mut self, words: &mut [u32]) {
        let most = smallvec::SmallVec::<[u32; 4]>::from_slice(words);
        let Some(top) = most.last() else { return };
        'draw: loop {
            let mut mask = u32::MAX >> top.leading_zeros();
            let mut tied = true;
            for (word, &limit) in words.iter_mut().zip(&most).rev() {
                *word = self.0.next_u32() & std::mem::replace(&mut mask, u32::MAX);
                if tied && *word > limit {
                    continue 'draw;
                }
                tied &= *word == limit;
            }
            return;
        }
    }

    /// `rand`: a float from 0 to just below 1.
    pub fn float(&mut self) -> f64 {
        let (high, low) = (self.0.next_u32() >> 5, self.0.next_u32() >> 6);
        (f64::from(high) * 67_108_864.0 + f64::from(low)) / (1u64 << 53) as f64
    }

    /// `rand(0.0..1.0)`: a float that may also be 1.
    pub fn float_inclusive(&mut self) -> f64 {
        let bits = u128::from(self.0.next_u32()) << 32 | u128::from(self.0.next_u32());
        ((bits * ((1 << 53) | 1)) >> 64) as f64 / (1u64 << 53) as f64
    }

    /// `Random#bytes`.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    /// `Array#shuffle!`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (0..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}
