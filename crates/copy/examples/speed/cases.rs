//! The copies that are timed.

use strided_copy::Scalar;
use strided_core::{Geometry, dense_strides};

/// A view of a dense array, to be copied to C order.
pub struct Case {
    pub name: String,
    pub itemsize: usize,
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    /// The destination's type and the source's.
    pub cast: Option<(Scalar, Scalar)>,
    /// Whether the cast has a scale for each index of the first axis.
    pub scales: bool,
}

impl Case {
    fn new(name: &str, itemsize: usize, shape: &[usize]) -> Self {
        let mut strides = vec![0; shape.len()];
        dense_strides(shape, itemsize, &mut strides);
        Self {
            name: name.into(),
            itemsize,
            shape: shape.into(),
            strides,
            cast: None,
            scales: false,
        }
    }

    /// From a name, a type or two, a shape, and any permutation: `weights f4>f2 768,3072 1,0`.
    /// A type is `i`, `u`, `f` or `b` (bfloat), and a number of bytes.
    pub fn parse(text: &str) -> Self {
        let words: Vec<_> = text.split(' ').collect();
        let number = |text: &str| text.parse::<usize>().expect("sizes and axes are numbers");
        let numbers = |text: &str| text.split(',').map(number).collect::<Vec<_>>();
        let scalar = |text: &str| {
            let code = "iuf b".find(&text[..1]).expect("a type starts with i, u, f or b");
            Scalar::from_dlpack(code as u8, 8 * number(&text[1..]) as u8, false)
                .expect("it is a type")
        };
        let (from, to) = words[1].split_once('>').unwrap_or((words[1], words[1]));
        let mut case = Self::new(&words[..2].join(" "), number(&from[1..]), &numbers(words[2]));
        case.cast = (from != to).then(|| (scalar(to), scalar(from)));
        match words.get(3) {
            Some(axes) => case.permuted(&numbers(axes)),
            None => case,
        }
    }

    fn permuted(mut self, axes: &[usize]) -> Self {
        self.shape = axes.iter().map(|&axis| self.shape[axis]).collect();
        self.strides = axes.iter().map(|&axis| self.strides[axis]).collect();
        self
    }

    fn sliced(mut self, axis: usize, extent: usize, step: isize) -> Self {
        self.shape[axis] = extent;
        self.strides[axis] *= step;
        self
    }

    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { shape: &self.shape, strides: &self.strides, itemsize: self.itemsize }
    }
}

/// Groups of cases, each of which gets a mean.
pub fn groups() -> [(&'static str, Vec<Case>); 6] {
    [
        ("models", MODELS.map(Case::parse).into()),
        (
            "sweep",
            random(false, |number| (16384.0 * 1024_f64.powf((number - 1) as f64 / 30.0)) as usize),
        ),
        ("large", large()),
        ("casts", CASTS.map(Case::parse).into()),
        ("permutations", random(false, |_| 16 << 20)),
        ("slices", random(true, |_| 16 << 20)),
    ]
}

const MODELS: [&str; 24] = [
    "matrix f4 128,128 1,0",
    "matrix f4 384,512 1,0",
    "matrix f4 768,768 1,0",
    "matrix f8 512,512 1,0",
    "weights f2 1024,4096 1,0",
    "weights f4>f2 768,3072 1,0",
    "convolution f4 256,256,3,3 2,3,1,0",
    "convolution f4 64,64,3,3 0,2,3,1",
    "frame u1 1080,1920 1,0",
    "frame u1 720,1280,3 1,0,2",
    "frame u1 224,224,3 2,0,1",
    "frame u1 1080,1920,4 2,0,1",
    "frame u1 3,720,1280 1,2,0",
    "frame u1>f4 640,640,3 2,0,1",
    "frame f4>u1 3,512,512 1,2,0",
    "features f4 64,56,56 1,2,0",
    "features f4 8,14,14,256 0,3,1,2",
    "boxes f4 84,8400 1,0",
    "heads f4 128,12,64 1,0,2",
    "keys f2 512,16,64 1,2,0",
    "stereo i2 48000,2 1,0",
    "dense f4>u1 1000000",
    "dense f4>b2 1024,1024",
    "dense b2>f4 2048,2048",
];

const CASTS: [&str; 7] = [
    "none f4 3000,4000 1,0",
    "transpose f4>f2 3000,4000 1,0",
    "transpose f4>b2 3000,4000 1,0",
    "transpose f4>u1 3000,4000 1,0",
    "transpose f2>f4 3000,4000 1,0",
    "transpose u1>f4 3000,4000 1,0",
    "transpose f8>f4 3000,4000 1,0",
];

fn large() -> Vec<Case> {
    let mut cases = vec![Case::new("contiguous", 4, &[8 << 20])];
    let sides = [(1, 8192, 5001), (2, 4096, 4099), (4, 4096, 3001), (8, 2048, 2051)];
    for (size, side) in sides.into_iter().flat_map(|(size, even, odd)| [(size, even), (size, odd)])
    {
        cases.push(Case::new(&format!("transpose {side}"), size, &[side, side]).permuted(&[1, 0]));
    }
    for (size, channels) in [(1, 3), (1, 4), (2, 2), (4, 3), (4, 4)] {
        let batch = 64 / size;
        cases.extend([
            Case::new("to planes", size, &[batch, 512, 512, channels]).permuted(&[0, 3, 1, 2]),
            Case::new("to pixels", size, &[batch, channels, 512, 512]).permuted(&[0, 2, 3, 1]),
        ]);
    }
    cases.extend([
        Case::new("head swap", 4, &[8, 1024, 16, 64]).permuted(&[0, 2, 1, 3]),
        Case::new("head swap", 2, &[16, 1024, 16, 64]).permuted(&[0, 2, 1, 3]),
        Case::new("5-d", 4, &[24, 20, 28, 24, 26]).permuted(&[4, 2, 0, 3, 1]),
        Case::new("6-d", 4, &[16, 12, 14, 16, 12, 15]).permuted(&[5, 3, 1, 4, 0, 2]),
        Case::new("every second", 4, &[16 << 20]).sliced(0, 8 << 20, 2),
        Case::new("rows upside down", 4, &[2048, 4096]).sliced(0, 2048, -1),
        Case::new("rows reversed", 4, &[2048, 4096]).sliced(1, 4096, -1),
        Case::new("mirrored pixels", 1, &[3000, 4000, 3]).sliced(1, 4000, -1),
        Case::new("crop", 4, &[4096, 4096]).sliced(0, 3000, 1).sliced(1, 3001, 1),
        Case::new("broadcast row", 4, &[2048, 4096]).sliced(0, 2048, 0),
        Case::new("broadcast column", 4, &[2048, 1]).sliced(1, 4096, 0),
        Case::new("records transposed", 5, &[2500, 2500]).permuted(&[1, 0]),
        Case::new("records, every second", 5, &[12 << 20]).sliced(0, 6 << 20, 2),
        Case::new("pixels transposed", 1, &[3000, 3000, 3]).permuted(&[1, 0, 2]),
        Case { scales: true, ..Case::parse("normalise u1>f4 1080,1920,3 2,0,1") },
    ]);
    cases
}

/// With `is_sliced`, the axes are also cropped, stepped and reversed.
fn random(is_sliced: bool, bytes: fn(usize) -> usize) -> Vec<Case> {
    let (mut state, cuts) = (7_u64, usize::from(is_sliced));
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let mut case = |number| {
        let (size, rank) = (1 << below(4), 2 + below(5));
        let mut shape: Vec<_> = (0..rank).map(|_| 2 + below(6)).collect();
        while shape.iter().product::<usize>() * size < bytes(number) {
            let axis = below(rank);
            shape[axis] += shape[axis].div_ceil(2);
        }
        let steps: Vec<isize> =
            (0..rank).map(|_| [1, 1, 1, 1, 1, 1, -1, 2][below(8) * cuts]).collect();
        let whole = shape.iter().zip(&steps).map(|(extent, step)| extent * step.unsigned_abs());
        let whole: Vec<_> = whole.map(|extent| extent + below(2) * cuts * extent / 8).collect();
        let mut case = Case::new(&format!("{number:02}"), size, &whole);
        let mut order: Vec<_> = (0..rank).collect();
        for axis in 0..rank {
            case = case.sliced(axis, shape[axis], steps[axis]);
            order.swap(axis, below(axis + 1));
        }
        case.permuted(&order)
    };
    (1..=30).map(&mut case).collect()
}
