//! The matrix multiply, on a tuned library: SIMD everywhere, and threads natively.

use gemm::Parallelism;

/// A borrowed, strided matrix of floats: an operand of [`multiply`].
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// The storage, starting at the matrix's first element.
    pub cells: &'a [f32],
    /// The number of rows, then the number of columns.
    pub size: (usize, usize),
    /// The distance in cells from one row to the next, then from one column to the next.
    pub strides: (usize, usize),
}

impl<'a> Matrix<'a> {
    /// Views all of `cells` as rows of `columns` elements each.
    pub fn row_major(cells: &'a [f32], columns: usize) -> Self {
        Self { cells, size: (cells.len() / columns, columns), strides: (columns, 1) }
    }

    /// The transpose, as a view of the same cells.
    pub fn transposed(self) -> Self {
        Self { size: (self.size.1, self.size.0), strides: (self.strides.1, self.strides.0), ..self }
    }

    fn is_within_bounds(&self) -> bool {
        let ((rows, columns), strides) = (self.size, self.strides);
        rows > 0 && columns > 0 && (rows - 1) * strides.0 + (columns - 1) * strides.1 < self.cells.len()
    }
}

/// Adds `left` times `right` to `sums`, which is row-major. The product is summed in float32 by itself first.
///
/// Panics if a matrix is empty or reaches past its cells, or if the sizes do not agree.
#[expect(unsafe_code, reason = "gemm takes raw pointers")]
pub fn multiply(sums: &mut [f32], left: Matrix, right: Matrix) {
    let (rows, depth, columns) = (left.size.0, left.size.1, right.size.1);
    assert!(left.is_within_bounds() && right.is_within_bounds());
    assert!(right.size.0 == depth && sums.len() == rows * columns);
    #[cfg(target_arch = "wasm32")]
    let parallelism = Parallelism::None;
    #[cfg(not(target_arch = "wasm32"))]
    let parallelism = Parallelism::Rayon(0);
    let [left_strides, right_strides] =
        [left, right].map(|it| (it.strides.0 as isize, it.strides.1 as isize));
    // SAFETY: the assertions keep each matrix wholly inside its slice, and `sums` is borrowed alone.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            sums.as_mut_ptr(),
            1,
            columns as isize,
            true,
            left.cells.as_ptr(),
            left_strides.1,
            left_strides.0,
            right.cells.as_ptr(),
            right_strides.1,
            right_strides.0,
            1.0,
            1.0,
            false,
            false,
            false,
            parallelism,
        );
    }
}
