//! An IP address with its mask, read and printed as Ruby's `IPAddr` does.

use std::net::{Ipv4Addr, Ipv6Addr};

use bunraku_primitives::text::is_word_byte;

/// The version of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::stdlib) enum Family {
    V4,
    V6,
}

impl Family {
    /// The value of `Socket::AF_INET` or `Socket::AF_INET6` on Linux.
    pub fn number(self) -> i64 {
        match self {
            Self::V4 => 2,
            Self::V6 => 10,
        }
    }

    pub fn version(self) -> &'static str {
        match self {
            Self::V4 => "v4",
            Self::V6 => "v6",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::V4 => 32,
            Self::V6 => 128,
        }
    }

    pub fn full_mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    /// An address or a mask with no group left out or shortened.
    pub fn in_full(self, bits: u128) -> String {
        match self {
            Self::V4 => Ipv4Addr::from(bits as u32).to_string(),
            Self::V6 => {
                Ipv6Addr::from(bits).segments().map(|group| format!("{group:04x}")).join(":")
            }
        }
    }
}

/// What is wrong, with Ruby's message.
#[derive(Debug)]
pub(super) enum Refusal {
    Address(String),
    Prefix(String),
    Family(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub family: Family,
    pub bits: u128,
    pub mask: u128,
    /// The scope of an IPv6 address, with its `%`.
    pub zone: Option<String>,
}

impl Address {
    /// One host.
    pub fn host(family: Family, bits: u128) -> Self {
        Self { family, bits, mask: family.full_mask(), zone: None }
    }

    /// Reads `ADDRESS`, `ADDRESS/LENGTH` or `ADDRESS/MASK`.
    pub fn parse(text: &str, mut family: Option<Family>) -> Result<Self, Refusal> {
        let (mut host, mask) =
            text.split_once('/').map_or((text, None), |(host, mask)| (host, Some(mask)));
        if let Some(inner) = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            (host, family) = (inner, Some(Family::V6));
        }
        let mut zone = None;
        if let Some(percent) = host.rfind('%').filter(|&percent| is_zone(&host[percent..])) {
            zone = Some(host[percent..].to_owned());
            (host, family) = (&host[..percent], Some(Family::V6));
        }
        let v4 = if family == Some(Family::V6) { None } else { parse_v4(host)? };
        let mut address = match v4 {
            Some(bits) => Self::host(Family::V4, bits.into()),
            None if family == Some(Family::V4) => {
                return Err(Refusal::Family("address family mismatch".into()));
            }
            None => Self { zone, ..Self::host(Family::V6, parse_v6(host)?) },
        };
        if let Some(mask) = mask {
            address.apply_mask(mask)?;
        }
        Ok(address)
    }

    /// Narrows the address by a prefix length or a netmask in text.
    pub fn apply_mask(&mut self, mask: &str) -> Result<(), Refusal> {
        if is_digits(mask) {
            if mask.len() > 1 && mask.starts_with('0') {
                return Err(Refusal::Prefix("leading zeros in prefix".into()));
            }
            return self.apply_prefix(mask.parse().unwrap_or(i64::MAX));
        }
        // Each further slash would be one more level of recursion, and no netmask has two.
        if mask.matches('/').nth(1).is_some() {
            return Err(invalid());
        }
        let netmask = Self::parse(mask, None)?;
        if netmask.family != self.family {
            return Err(Refusal::Prefix(format!("address family is not same: {}", self.bits)));
        }
        let host_bits = netmask.bits ^ netmask.mask;
        if host_bits.wrapping_add(1) & host_bits != 0 {
            return Err(Refusal::Prefix(format!("invalid mask {mask}: {}", self.bits)));
        }
        self.mask = netmask.bits;
        self.bits &= self.mask;
        Ok(())
    }

    pub fn apply_prefix(&mut self, length: i64) -> Result<(), Refusal> {
        let Some(length) =
            u32::try_from(length).ok().filter(|&length| length <= self.family.bits())
        else {
            return Err(Refusal::Prefix(format!("invalid length: {}", self.bits)));
        };
        let full = self.family.full_mask();
        self.mask = full & !full.checked_shr(length).unwrap_or(0);
        self.bits &= self.mask;
        Ok(())
    }

    pub fn prefix(&self) -> u32 {
        self.family.bits() - (128 - (self.family.full_mask() ^ self.mask).leading_zeros())
    }

    pub fn first(&self) -> u128 {
        self.bits & self.mask
    }

    pub fn last(&self) -> u128 {
        self.bits | (self.family.full_mask() ^ self.mask)
    }

    /// Whether the address lies in one of the networks of its family, each given by its leading 16
    /// bits.
    pub fn is_within(&self, v4: &[(u16, u32)], v6: &[(u16, u32)]) -> bool {
        let leading = (self.bits >> (self.family.bits() - 16)) as u16;
        let networks = if self.family == Family::V4 { v4 } else { v6 };
        networks
            .iter()
            .any(|(network, length)| leading >> (16 - length) == network >> (16 - length))
    }

    pub fn is_v4_mapped(&self) -> bool {
        self.family == Family::V6 && self.bits >> 32 == 0xffff
    }

    pub fn is_v4_compatible(&self) -> bool {
        self.family == Family::V6 && self.bits >> 32 == 0 && self.bits > 1
    }

    pub fn zone(&self) -> &str {
        self.zone.as_deref().filter(|_| self.family == Family::V6).unwrap_or("")
    }

    /// The short form that `to_s` gives.
    pub fn short(&self) -> String {
        let low = Ipv4Addr::from(self.bits as u32);
        match self.family {
            Family::V4 => low.to_string(),
            Family::V6 if self.zone.is_none() && self.is_v4_compatible() && self.bits > 0xffff => {
                format!("::{low}")
            }
            Family::V6 if self.zone.is_some() && self.is_v4_mapped() => {
                format!(
                    "::ffff:{:x}:{:x}{}",
                    (self.bits >> 16) as u16,
                    self.bits as u16,
                    self.zone()
                )
            }
            Family::V6 => format!("{}{}", Ipv6Addr::from(self.bits), self.zone()),
        }
    }

    /// The labels of the address in reverse DNS, without the domain.
    pub fn reversed(&self) -> String {
        match self.family {
            Family::V4 => Ipv4Addr::from((self.bits as u32).swap_bytes()).to_string(),
            Family::V6 => format!("{:032x}", self.bits)
                .chars()
                .rev()
                .map(String::from)
                .collect::<Vec<_>>()
                .join("."),
        }
    }

    /// The address in network byte order.
    pub fn octets(&self) -> Vec<u8> {
        self.bits.to_be_bytes()[16 - self.family.bits() as usize / 8..].to_vec()
    }
}

/// Whether `text` is `%` and a word.
pub(super) fn is_zone(text: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(is_word_byte);
    text.strip_prefix('%').is_some_and(is_word)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

/// Ruby 3.1 leaves the address out of this message.
pub(super) fn invalid() -> Refusal {
    Refusal::Address("invalid address: ".into())
}

/// `None` if the text is not four numbers.
fn parse_v4(text: &str) -> Result<Option<u32>, Refusal> {
    if text.split('.').count() != 4 || !text.split('.').all(is_digits) {
        return Ok(None);
    }
    let mut bits = 0;
    for number in text.split('.') {
        let octet: u8 = number.parse().map_err(|_| invalid())?;
        if number.len() > 1 && number.starts_with('0') {
            return Err(Refusal::Address(
                "zero-filled number in IPv4 address is ambiguous: ".into(),
            ));
        }
        bits = bits << 8 | u32::from(octet);
    }
    Ok(Some(bits))
}

fn parse_v6(text: &str) -> Result<u128, Refusal> {
    if let Some((_, tail)) = text.rsplit_once(':') {
        parse_v4(tail)?;
    }
    text.parse::<Ipv6Addr>().map(u128::from).map_err(|_| invalid())
}
