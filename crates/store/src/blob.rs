//! The stored form of byte columns: a format version, a CRC-32 of the rest, then each column compressed with LZ4
//! after its compressed length.

use bytes::{Buf, BufMut, Bytes};

const FORMAT: u8 = 1;
pub const HEADER: usize = 5;
/// LZ4 cannot compress better than this.
const BEST_RATIO: usize = 255;

pub fn pack(columns: &[&[u8]]) -> Vec<u8> {
    let mut blob = vec![FORMAT, 0, 0, 0, 0];
    for column in columns {
        let compressed = lz4_flex::block::compress_prepend_size(column);
        blob.put_u32_le(compressed.len() as u32);
        blob.put_slice(&compressed);
    }
    let checksum = crc32fast::hash(&blob[HEADER..]);
    blob[1..HEADER].copy_from_slice(&checksum.to_le_bytes());
    blob
}

/// Gives `None` for a blob that is damaged or of another format.
pub fn unpack<const N: usize>(blob: &[u8]) -> Option<[Bytes; N]> {
    let mut columns = std::array::from_fn(|_| Bytes::new());
    for (column, compressed) in columns.iter_mut().zip(split::<N>(blob)?) {
        *column = decompress(compressed)?;
    }
    Some(columns)
}

/// Checks the blob, and gives its columns still compressed.
pub fn split<const N: usize>(mut blob: &[u8]) -> Option<[&[u8]; N]> {
    if blob.try_get_u8().ok()? != FORMAT || blob.try_get_u32_le().ok()? != crc32fast::hash(blob) {
        return None;
    }
    let mut columns = [&[][..]; N];
    for column in &mut columns {
        let length = blob.try_get_u32_le().ok()? as usize;
        *column = blob.split_off(..length)?;
    }
    Some(columns)
}

pub fn decompress(column: &[u8]) -> Option<Bytes> {
    // The size that it claims is allocated at once.
    (lz4_flex::block::uncompressed_size(column).ok()?.0 <= column.len() * BEST_RATIO).then_some(())?;
    lz4_flex::block::decompress_size_prepended(column).ok().map(Bytes::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let blob = pack(&[b"order=id_1\xFForder=id_2\xFF", b""]);
        assert_eq!(unpack(&blob), Some([Bytes::from_static(b"order=id_1\xFForder=id_2\xFF"), Bytes::new()]));
        for at in 0..blob.len() {
            let mut damaged = blob.clone();
            damaged[at] ^= 0x10;
            assert_eq!(unpack::<2>(&damaged), None);
            assert_eq!(unpack::<2>(&blob[..at]), None);
        }
    }
}
