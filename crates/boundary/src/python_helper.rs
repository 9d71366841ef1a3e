//! What Rust and JavaScript use of the Python package in `crates/python/python`. The addon looks
//! each up as it starts, so a name that Python lacks fails at once.

macro_rules! helpers {
    ($($module:literal { $($name:ident = $attribute:literal,)* })*) => {
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types, reason = "they are TypeScript's constants too")]
        pub enum Helper {
            $($($name,)*)*
        }

        /// Each helper's module and attribute, in the order of [`Helper`]. A module that starts with a
        /// dot is the package's.
        pub const PLACES: &[(&str, &str)] = &[$($(($module, $attribute),)*)*];

        pub const CONSTANTS: &[crate::Constant] = &[$($(
            crate::Constant { name: stringify!($name), value: Helper::$name as i64, doc: &[] },
        )*)*];
    };
}

helpers! {
    "builtins" {
        BOOL = "bool",
        ELLIPSIS = "Ellipsis",
        HASATTR = "hasattr",
        ITER = "iter",
        SLICE = "slice",
    }
    "gc" {
        COLLECT = "collect",
    }
    "importlib" {
        IMPORT_MODULE = "import_module",
    }
    "operator" {
        GETITEM = "getitem",
        SETITEM = "setitem",
    }
    "sys" {
        BASE_PREFIX = "base_prefix",
        PREFIX = "prefix",
    }
    ".blocks" {
        BLOCK = "Block",
        ENTER = "enter",
        LEAVE = "leave",
    }
    ".callbacks" {
        CALLABLE_FOR = "callable_for",
        CALLABLE_IN_CONTEXT = "CallableInContext",
    }
    ".classes" {
        TYPE_NAME = "type_name",
    }
    ".code" {
        DO_NOTHING = "do_nothing",
        EVALUATE = "evaluate",
        EXECUTE = "execute",
        VERSION = "VERSION",
    }
    ".coroutines" {
        ASYNC_ITERATION = "AsyncIteration",
        DISCARD = "discard",
        STARTER_OF = "starter_of",
    }
    ".dates" {
        DATETIME_AT = "datetime_at",
        MILLISECONDS_OF = "milliseconds_of",
    }
    ".display" {
        SHOW = "show",
    }
    ".dlpack" {
        EXPORT = "export",
        EXPORT_FOR_VIEW = "export_for_view",
    }
    ".errors" {
        ABORTED = "Aborted",
        DESCRIBE_ERROR = "describe_error",
        FRAMES = "Frames",
        REFUSAL = "Refusal",
        THROW = "throw",
    }
    ".interrupts" {
        RAISE_ON_LEAVING = "raise_on_leaving",
    }
    ".items" {
        CAN_BE_KEYWORDS = "can_be_keywords",
        HAS_ITEM = "has_item",
        KEYWORDS_OF = "keywords_of",
        OWN_ITEM = "own_item",
        OWN_KEYS = "own_keys",
    }
    ".iteration" {
        IS_ASYNC_ITERABLE = "is_async_iterable",
        ITERATION = "Iteration",
        STEP = "step",
    }
    ".lifecycle" {
        CONFIGURE = "configure",
        END_CHILD = "end_child",
        RUN_EXIT_HANDLERS = "run_exit_handlers",
    }
    ".members" {
        DELETE_INDEX = "delete_index",
        DELETE_KEY = "delete_key",
        DELETE_NAME = "delete_name",
        GET_INDEX = "get_index",
        GET_KEY = "get_key",
        HAS_INDEX = "has_index",
        HAS_KEY = "has_key",
        HAS_NAME = "has_name",
        LENGTH_OF = "length_of",
        OWN_ATTRIBUTE = "own_attribute",
        SET_INDEX = "set_index",
        SET_KEY = "set_key",
        SET_NAME = "set_name",
    }
    ".memory" {
        DESCRIBE_MEMORY = "describe_memory",
    }
    ".modules" {
        ADD_PROJECT = "add_project",
        IMPORT_FILE = "import_file",
    }
    ".promises" {
        FULFIL_PROMISE = "fulfil_promise",
        PROMISE = "Promise",
        REJECT_PROMISE = "reject_promise",
    }
    ".pytorch" {
        CHECK_TENSOR = "check_tensor",
        GUARD_STORAGE = "guard_storage",
    }
    ".scalars" {
        AS_NUMBER = "as_number",
        AS_OPERAND = "as_operand",
        AS_TEXT = "as_text",
        TRUTH_OF = "truth_of",
    }
    ".streams" {
        FLUSH_FILES = "flush_files",
    }
    ".type_info" {
        TYPE_INFO = "type_info",
    }
    ".values" {
        FLAT_ITEMS = "flat_items",
        JSON_FORM = "json_form",
        PACK = "pack",
        PLAIN = "plain",
        PLAIN_SIZE = "plain_size",
    }
    ".views" {
        AS_CUDA_INTERFACE = "as_cuda_interface",
        WRITE_INTERFACE = "write_interface",
    }
}
