//! Capsules: type-tagged externals that own a managed tensor.

use std::ptr::{NonNull, null_mut};

use napi::sys::{self, napi_env};
use strided_core::capsule::{Capsule, TYPE_TAG};
use strided_core::dlpack::Managed;
use strided_core::{Result, bail};

use crate::holders::{Holder, Payload};
use crate::js::{AnyValue, check, report_memory};
use crate::state::State;
use crate::weak::Weak;

const TAG: sys::napi_type_tag = sys::napi_type_tag { lower: TYPE_TAG.0, upper: TYPE_TAG.1 };

pub fn wrap(state: &State, managed: Managed) -> Result<AnyValue> {
    let payload = Payload::new(Capsule::new(managed));
    let (env, data, mut value) = (state.env, payload.as_ptr().cast(), null_mut());
    // SAFETY: the output is writable. After a failure the external is never given out.
    unsafe {
        let status = sys::napi_create_external(env, data, None, null_mut(), &mut value);
        check(status, "create a capsule")?;
        check(sys::napi_type_tag_object(env, value, &TAG), "tag a capsule")?;
    }
    state.holders.add(Holder::Capsule(Weak::new(env, AnyValue(value))?, payload));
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
