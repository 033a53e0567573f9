//! Ridge regression.

use nalgebra::DMatrix;

/// How hard weights are held to their old values, as a share of the inputs' mean square.
const RIDGE: f32 = 0.01;

/// The small change of weights, inputs by outputs, that best makes up `errors`. Both arguments have a
/// column for each example. `None` if the numbers are not finite.
pub(super) fn correction(inputs: &DMatrix<f32>, errors: &DMatrix<f32>) -> Option<DMatrix<f32>> {
    let (examples, ridge) = (inputs.transpose(), RIDGE * inputs.norm_squared() / inputs.nrows() as f32);
    let solve = |mut gram: DMatrix<f32>, sides: DMatrix<f32>| {
        gram.set_diagonal(&gram.diagonal().add_scalar(ridge));
        Some(gram.cholesky()?.solve(&sides))
    };
    // The two forms give the same answer, and the one with the smaller square is much quicker.
    let change = if inputs.nrows() <= inputs.ncols() {
        solve(inputs * examples, inputs * errors.transpose())?
    } else {
        inputs * solve(examples * inputs, errors.transpose())?
    };
    change.iter().all(|value| value.is_finite()).then_some(change)
}
