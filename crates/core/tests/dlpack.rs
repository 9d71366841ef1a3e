//! The struct reader and writer, against a model in wide arithmetic.

mod support;

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use strided_core::capsule::Capsule;
use strided_core::dlpack::*;
use strided_core::{Allocation, Code, Geometry, MAX_AXES, MAX_SAFE_INTEGER, Result, Space, host};

/// What a producer writes. `axes` pairs each extent with its stride.
#[derive(Clone, Debug)]
struct Fields {
    major: Option<u32>,
    flags: u64,
    data: u64,
    byte_offset: u64,
    device: (i32, i32),
    dtype: (u8, u8, u16),
    axes: Vec<(i64, i64)>,
    bad_ndim: Option<i32>,
    null_shape: bool,
    null_strides: bool,
}

/// Exactly sized, so that a memory checker sees a read past either list.
struct Context {
    shape: Box<[i64]>,
    strides: Box<[i64]>,
    deletions: Arc<AtomicUsize>,
}

unsafe fn delete_context(context: *mut c_void) {
    // SAFETY: `produce` boxed it.
    unsafe { Box::from_raw(context.cast::<Context>()) }.deletions.fetch_add(1, SeqCst);
}

unsafe extern "C" fn delete_legacy(managed: *mut DLManagedTensor) {
    // SAFETY: `produce` boxed it.
    unsafe { delete_context(Box::from_raw(managed).manager_ctx) }
}

unsafe extern "C" fn delete_versioned(managed: *mut DLManagedTensorVersioned) {
    // SAFETY: `produce` boxed it.
    unsafe { delete_context(Box::from_raw(managed).manager_ctx) }
}

fn produce(fields: &Fields, deletions: &Arc<AtomicUsize>) -> Managed {
    let (shape, strides): (Vec<_>, Vec<_>) = fields.axes.iter().copied().unzip();
    let (shape, strides, deletions) = (shape.into(), strides.into(), deletions.clone());
    let context = Box::leak(Box::new(Context { shape, strides, deletions }));
    let ((code, bits, lanes), (device_type, device_id)) = (fields.dtype, fields.device);
    let dl_tensor = DLTensor {
        data: fields.data as *mut c_void,
        device: DLDevice { device_type, device_id },
        ndim: fields.bad_ndim.unwrap_or(fields.axes.len() as i32),
        dtype: DLDataType { code, bits, lanes },
        shape: if fields.null_shape { null_mut() } else { context.shape.as_mut_ptr() },
        strides: if fields.null_strides { null_mut() } else { context.strides.as_mut_ptr() },
        byte_offset: fields.byte_offset,
    };
    let manager_ctx = std::ptr::from_mut(context).cast();
    let pointer = match fields.major {
        None => leak(DLManagedTensor { dl_tensor, manager_ctx, deleter: Some(delete_legacy) }),
        Some(major) => leak(DLManagedTensorVersioned {
            version: DLPackVersion { major, minor: 9 },
            manager_ctx,
            deleter: Some(delete_versioned),
            flags: fields.flags,
            dl_tensor,
        }),
    };
    // SAFETY: the struct was just made, of this kind.
    unsafe { Managed::from_raw(pointer, fields.major.is_some()) }
}

fn leak<T>(value: T) -> NonNull<c_void> {
    NonNull::from(Box::leak(Box::new(value))).cast()
}

/// The lowest address, the size and the offset of element zero; `None` if it must be refused.
fn model(fields: &Fields) -> Option<(usize, usize, usize)> {
    const LIMIT: i128 = MAX_SAFE_INTEGER as i128;
    let Fields { axes, device: (device, id), dtype: (_, bits, lanes), .. } = fields;
    let width = i128::from(*bits) * i128::from(*lanes);
    let padded = fields.major.is_some() && fields.flags & 4 != 0 && *bits < 8;
    let is_wrong = [
        fields.major.is_some_and(|major| major != 1),
        !matches!((device, id), (1 | 3, _) | (2 | 13, 0..)),
        width == 0 || width % 8 != 0 || padded,
        fields.bad_ndim.is_some() || axes.len() > 64,
        fields.null_shape && !axes.is_empty(),
        axes.iter().any(|&(extent, _)| extent < 0),
    ];
    if is_wrong.contains(&true) {
        return None;
    }
    let (itemsize, is_empty) = (width / 8, axes.iter().any(|&(extent, _)| extent == 0));
    let (mut dense, mut low, mut high) = (itemsize, 0_i128, itemsize);
    for &(extent, stride) in axes.iter().rev() {
        let step = if fields.null_strides {
            dense
        } else {
            i128::from((i128::from(stride) * itemsize) as i64)
        };
        let reach = if is_empty { 0 } else { step.checked_mul(i128::from(extent) - 1)? };
        (low, high) = (low.checked_add(reach.min(0))?, high.checked_add(reach.max(0))?);
        dense = Some(dense * i128::from(extent.max(1))).filter(|&bytes| bytes <= LIMIT)?;
    }
    let size = if is_empty { 0 } else { high.checked_sub(low)? };
    let start = i128::from(fields.data) + i128::from(fields.byte_offset) + low;
    let is_null = fields.data == 0 || start <= 0;
    (size <= LIMIT && start + size <= u64::MAX.into() && (is_empty || !is_null)).then_some((
        start as usize,
        size as usize,
        low.unsigned_abs() as usize,
    ))
}

fn rarely<T: std::fmt::Debug + 'static>(
    usual: impl Strategy<Value = T> + 'static,
    odd: impl Strategy<Value = T> + 'static,
) -> BoxedStrategy<T> {
    prop_oneof![12 => usual, 1 => odd].boxed()
}

/// Numbers beside a power of two, of either sign.
fn edges() -> impl Strategy<Value = i64> {
    (0..64_u32, -1..2_i64, any::<bool>()).prop_map(|(power, nudge, negative)| {
        (1_i64 << power).wrapping_add(nudge).wrapping_mul(if negative { -1 } else { 1 })
    })
}

fn fields() -> impl Strategy<Value = Fields> {
    use prop::{collection::vec, sample::select};
    let axis = (rarely(0..5_i64, edges()), rarely(-20..20_i64, edges()));
    let address = || edges().prop_map(|edge| edge as u64);
    (
        rarely(select(vec![None, Some(1)]), (0..4_u32).prop_map(Some)),
        rarely(0..8_u64, any::<u64>()),
        rarely(1_u64 << 20..1 << 47, prop_oneof![Just(0), address()]),
        rarely(0..256_u64, address()),
        rarely((select(vec![1, 2, 3, 13]), 0..2), (-1..24, -2..2)),
        rarely((0..19_u8, select(vec![4, 8, 8, 16, 32, 64]), 1..3_u16), any::<(u8, u8, u16)>()),
        rarely(vec(axis, 0..5), vec((Just(1), edges()), 62..67)),
        rarely(Just(None), select(vec![i32::MIN, -1, 65, i32::MAX]).prop_map(Some)),
        (prop::bool::weighted(0.05), prop::bool::weighted(0.2)),
    )
        .prop_map(|(major, flags, data, byte_offset, device, dtype, axes, bad_ndim, nulls)| {
            let (null_shape, null_strides) = nulls;
            Fields {
                major,
                flags,
                data,
                byte_offset,
                device,
                dtype,
                axes,
                bad_ndim,
                null_shape,
                null_strides,
            }
        })
}

fn config() -> Config {
    let mut config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 10_000;
    }
    config
}

fn read(managed: Managed) -> Result<(Imported, Vec<usize>, Vec<isize>)> {
    let (mut shape, mut strides) = ([0; MAX_AXES], [0; MAX_AXES]);
    let imported = import(managed, false, &mut shape, &mut strides)?;
    let ndim = imported.ndim;
    Ok((imported, shape[..ndim].into(), strides[..ndim].into()))
}

fn export_of<'a>(
    allocation: &Arc<Allocation>,
    shape: &'a [usize],
    strides: &'a [isize],
) -> Export<'a> {
    Export {
        allocation: allocation.clone(),
        offset: 0,
        geometry: Geometry { shape, strides, itemsize: 1 },
        dtype: DLDataType::UINT8,
        device: Space::Host.to_dlpack(),
        versioned: true,
        readonly: false,
        copied: false,
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_struct_is_read_as_the_model_says_and_deleted_once(fields in fields()) {
        let deletions = Arc::default();
        let managed = produce(&fields, &deletions);
        let outcome = read(managed).ok();
        let found = outcome.as_ref().map(|(Imported { allocation, offset, .. }, ..)| {
            (allocation.address(), allocation.size(), *offset)
        });
        prop_assert_eq!(found, model(&fields));
        if let Some((Imported { allocation, .. }, ..)) = &outcome {
            prop_assert_eq!(deletions.load(SeqCst), 0);
            prop_assert_eq!(allocation.is_readonly(), fields.major.is_some() && fields.flags & 1 != 0);
        }
        drop(outcome);
        prop_assert_eq!(deletions.load(SeqCst), 1);
    }

    #[test]
    fn whatever_was_imported_survives_an_export(fields in fields(), versioned: bool) {
        let deletions = Arc::default();
        let Ok((first, shape, strides)) = read(produce(&fields, &deletions)) else { return Ok(()) };
        let itemsize = first.dtype.itemsize().unwrap();
        let geometry = Geometry { shape: &shape, strides: &strides, itemsize };
        let facts = |of: &Imported| {
            let Imported { allocation, offset, dtype, .. } = of;
            let address = (allocation.size() > 0).then(|| allocation.address());
            (address, allocation.size(), allocation.is_readonly(), *offset, *dtype)
        };
        let expected = (facts(&first), &shape, &strides);
        let managed = export(Export {
            offset: first.offset as isize,
            geometry,
            dtype: first.dtype,
            versioned: versioned || first.allocation.is_readonly(),
            ..export_of(&first.allocation, &[], &[])
        });
        drop(first);
        let second = read(managed.unwrap()).unwrap();
        prop_assert_eq!((facts(&second.0), &second.1, &second.2), expected);
        prop_assert_eq!(deletions.load(SeqCst), 0);
        drop(second);
        prop_assert_eq!(deletions.load(SeqCst), 1);
    }
}

#[test]
fn the_fuzzer_reaches_both_acceptance_and_refusal() {
    use proptest::strategy::ValueTree;
    let (mut runner, fields) = (proptest::test_runner::TestRunner::deterministic(), fields());
    let accepted = (0..200).filter_map(|_| model(&fields.new_tree(&mut runner).unwrap().current()));
    assert!((60..160).contains(&accepted.count()));
}

#[test]
fn a_refused_export_holds_nothing() {
    let allocation = host::allocate(8, true).unwrap();
    let bytes = || export_of(&allocation, &[8], &[1]);
    let wide = DLDataType { code: 1, bits: 16, lanes: 1 };
    let odd = Geometry { shape: &[2], strides: &[3], itemsize: 2 };
    for (request, code) in [
        (Export { offset: 1, ..bytes() }, Code::Bounds),
        (Export { dtype: wide, ..bytes() }, Code::Dtype),
        (Export { dtype: wide, geometry: odd, ..bytes() }, Code::Layout),
        (Export { readonly: true, versioned: false, ..bytes() }, Code::Readonly),
    ] {
        assert_eq!(export(request).unwrap_err().code, code);
    }
    assert_eq!(Arc::strong_count(&allocation), 1);
}

#[test]
fn a_capsule_gives_its_tensor_once_or_else_deletes_it() {
    let allocation = host::allocate(8, true).unwrap();
    let capsule = || Capsule::new(export(export_of(&allocation, &[8], &[1])).unwrap());
    let (mut taken, dropped) = (capsule(), capsule());
    let managed = taken.take();
    assert!(managed.is_some() && taken.take().is_none());
    drop((taken, dropped));
    assert_eq!(Arc::strong_count(&allocation), 2);
}

#[test]
fn a_release_knows_when_an_addon_has_called_the_deleter() {
    let by_addon = |end: fn(Managed)| {
        let seen = Arc::new(AtomicBool::new(false));
        let sink = seen.clone();
        let release = support::on_free(move || sink.store(is_deleting_for_addon(), SeqCst));
        // SAFETY: no bytes are claimed.
        let allocation = unsafe { Allocation::new(0, 0, false, None, release) };
        let managed = export(export_of(&allocation, &[0], &[1])).unwrap();
        drop(allocation);
        end(managed);
        assert!(Arc::strong_count(&seen) == 1 && !is_deleting_for_addon());
        seen.load(SeqCst)
    };
    fn call_deleter(managed: Managed) {
        let managed = managed.into_raw().cast::<DLManagedTensorVersioned>().as_ptr();
        // SAFETY: the struct is ours to delete.
        unsafe { (*managed).deleter.unwrap()(managed) }
    }
    assert!(by_addon(|managed| call_deleter(Capsule::new(managed).take().unwrap())));
    assert!(!by_addon(|managed| drop(Capsule::new(managed))));
    assert!(!by_addon(call_deleter));
}
