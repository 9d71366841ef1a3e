//! Capsules: type-tagged externals that own a managed tensor.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use napi::sys::{self, napi_env};
use strided_core::capsule::{Capsule, TYPE_TAG};
use strided_core::dlpack::Managed;
use strided_core::{Result, bail};

use crate::js::{AnyValue, check, report_memory};

const TAG: sys::napi_type_tag = sys::napi_type_tag { lower: TYPE_TAG.0, upper: TYPE_TAG.1 };

const CAPSULE_OVERHEAD: usize = 1024;

unsafe extern "C" fn finalize(env: napi_env, data: *mut c_void, _: *mut c_void) {
    // SAFETY: `wrap` boxed the capsule, and a finalizer runs once.
    let capsule = unsafe { Box::from_raw(data.cast::<Capsule>()) };
    report_memory(env, -capsule.reported_bytes);
}

pub fn wrap(env: napi_env, managed: Managed) -> Result<AnyValue> {
    let reported = CAPSULE_OVERHEAD as i64;
    let capsule = Box::into_raw(Box::new(Capsule::new(managed, reported)));
    let mut value = null_mut();
    // SAFETY: the external owns the box once it exists, and until then we do.
    unsafe {
        let status =
            sys::napi_create_external(env, capsule.cast(), Some(finalize), null_mut(), &mut value);
        check(status, "create a capsule").inspect_err(|_| drop(Box::from_raw(capsule)))?;
        report_memory(env, reported);
        check(sys::napi_type_tag_object(env, value, &TAG), "tag a capsule")?;
    }
    Ok(AnyValue(value))
}

pub fn payload(env: napi_env, value: AnyValue) -> Option<NonNull<Capsule>> {
    let (mut data, mut tagged) = (null_mut(), false);
    // SAFETY: the value is live, and is known to be an external before its tag is read.
    unsafe {
        if sys::napi_get_value_external(env, value.0, &mut data) == sys::Status::napi_ok {
            sys::napi_check_object_type_tag(env, value.0, &TAG, &mut tagged);
        }
    }
    NonNull::new(data.cast()).filter(|_| tagged)
}

/// It is not done at once, because most capsules are consumed within their job, and reporting a
/// large one starts a collection.
pub fn report_size(env: napi_env, value: AnyValue) {
    let Some(mut capsule) = payload(env, value) else { return };
    // SAFETY: the tag promises this layout, and only this thread can reach the external.
    let capsule = unsafe { capsule.as_mut() };
    let size = capsule.size_hint() as i64;
    capsule.reported_bytes += size;
    report_memory(env, size);
}

/// Takes the tensor out of a capsule; `None` if it has been consumed.
pub fn take(env: napi_env, value: AnyValue) -> Result<Option<Managed>> {
    let Some(mut capsule) = payload(env, value) else {
        bail!(Protocol, "expected a DLPack capsule; make one with toCapsule() or strided_dlpack.h");
    };
    // SAFETY: the tag promises this layout, and only this thread can reach the external.
    let capsule = unsafe { capsule.as_mut() };
    report_memory(env, -std::mem::take(&mut capsule.reported_bytes));
    Ok(capsule.take())
}

pub fn consume(env: napi_env, value: AnyValue) -> Result<Managed> {
    match take(env, value)? {
        Some(managed) => Ok(managed),
        None => {
            bail!(Protocol, "this DLPack capsule has been consumed; ask its producer for another")
        }
    }
}
