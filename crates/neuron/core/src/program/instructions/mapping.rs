//! How the elements of an instruction's sources make those of its results, for following a value back.

/// Which elements of a source make one element of a result. Both are matrices, with a row for each partition.
#[derive(Clone, Copy)]
pub(crate) enum Mapping {
    /// The element at the same place.
    Elementwise,
    /// The element with its row and its column swapped.
    Transposed,
    /// The element in the same column of the source's only row.
    Broadcast,
    /// A run of the same row, as long as the source is wider than the result.
    Reduced,
    /// The whole column that the result's row names, as in a matmul's stationary tile.
    ColumnOfRow,
    /// The whole of the same column, as in a matmul's moving tile.
    SameColumn,
    /// The whole of the same row.
    SameRow,
    /// Any element at all, as when values say where to read.
    Any,
}

impl Mapping {
    /// Marks the elements of a source of `size` that make the `wanted` elements of a result `width` wide. Both are
    /// in row-major order.
    pub fn sources(self, wanted: &[bool], width: usize, (rows, columns): (usize, usize)) -> Vec<bool> {
        let mut marks = vec![false; rows * columns];
        let mut last_row = None;
        for index in (0..wanted.len()).filter(|&index| wanted[index]) {
            let (row, column) = (index / width, index % width);
            match self {
                Self::Elementwise => marks[index] = true,
                Self::Transposed => marks[column * columns + row] = true,
                Self::Broadcast | Self::SameColumn => marks[column] = true,
                Self::ColumnOfRow => marks[row] = true,
                Self::SameRow if last_row.replace(row) == Some(row) => {}
                Self::SameRow => marks[row * columns..][..columns].fill(true),
                Self::Any => return vec![true; marks.len()],
                Self::Reduced => marks[index * (columns / width)..][..columns / width].fill(true),
            }
        }
        if matches!(self, Self::ColumnOfRow | Self::SameColumn) {
            (1..rows).for_each(|row| marks.copy_within(..columns, row * columns));
        }
        marks
    }
}
