//! NVRTC, which is loaded at run time, and needs neither a driver nor a GPU.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use libloading::Library;
use strided_core::library::{already_loaded, file_of};
use strided_core::{Code, Error, Result, bail};

use crate::lock::lock;

type Program = *mut c_void;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Program, *mut c_char) -> c_int;

/// One NVRTC library. It is never unloaded.
pub struct Compiler {
    /// The file, where the system tells; else the name that it was asked for by.
    pub path: String,
    pub version: (i32, i32),
    /// Such as 90, in ascending order.
    pub architectures: Vec<i32>,
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Texts,
        Texts,
    ) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    add_name: unsafe extern "C" fn(Program, *const c_char) -> c_int,
    lowered_name: unsafe extern "C" fn(Program, *const c_char, *mut *const c_char) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    log: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
}

/// What to compile.
pub struct Source {
    /// Its folder is searched for what the text includes in quotes.
    pub file: String,
    pub text: String,
    /// Each has a name and a text.
    pub headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// C++ expressions that name kernels.
    pub names: Vec<String>,
}

pub struct Compiled {
    pub ptx: String,
    /// Empty for a virtual architecture.
    pub cubin: Vec<u8>,
    pub log: String,
    /// The symbol of each of the source's `names`.
    pub symbols: Vec<String>,
}

impl Compiler {
    /// Loads the library at `path`, or by that name. With `only_if_loaded`, the process must have it
    /// already.
    pub fn open(path: &str, only_if_loaded: bool) -> Result<&'static Self> {
        static OPENED: Mutex<Vec<(String, &'static Compiler)>> = Mutex::new(Vec::new());
        if let Some((_, known)) = lock(&OPENED).iter().find(|(asked, _)| asked == path) {
            return Ok(known);
        }
        let unavailable = |error: libloading::Error| {
            Error::new(
                Code::Unavailable,
                std::error::Error::source(&error).unwrap_or(&error).to_string(),
            )
        };
        // SAFETY: this is NVRTC, whose initialisers ask nothing of the process. Leaking it keeps it
        // loaded.
        let compiler = unsafe {
            let library = if only_if_loaded { already_loaded(path) } else { Library::new(path) };
            Self::resolve(Box::leak(Box::new(library.map_err(unavailable)?)), path)
        };
        let compiler = Box::leak(Box::new(compiler.map_err(unavailable)?));
        compiler.load_built_ins();
        lock(&OPENED).push((path.into(), compiler));
        Ok(compiler)
    }

    /// NVRTC asks for them by name alone, which the system finds only if they are loaded or on its path.
    fn load_built_ins(&self) {
        let (major, minor) = self.version;
        let name = match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        };
        let file = Path::new(&self.path);
        for beside in [file, file.canonicalize().as_deref().unwrap_or(file)] {
            // SAFETY: it is a part of NVRTC. If it is not there, a compilation says so.
            if unsafe { Library::new(beside.with_file_name(&name)) }.map(std::mem::forget).is_ok() {
                break;
            }
        }
    }

    /// # Safety
    /// `library` is NVRTC, and is never unloaded.
    unsafe fn resolve(
        library: &Library,
        name: &str,
    ) -> std::result::Result<Self, libloading::Error> {
        type GetVersion = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        type GetNumbers = unsafe extern "C" fn(*mut c_int) -> c_int;
        // SAFETY: the signatures are those of nvrtc.h, and each output has the room that is asked for.
        unsafe {
            let getters = |what: &str| -> std::result::Result<_, libloading::Error> {
                let size = *library.get(format!("nvrtcGet{what}Size").as_str())?;
                Ok((size, *library.get(format!("nvrtcGet{what}").as_str())?))
            };
            let (get_version, mut version, mut count) =
                (*library.get::<GetVersion>("nvrtcVersion")?, (0, 0), 0);
            get_version(&mut version.0, &mut version.1);
            library.get::<GetNumbers>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            library.get::<GetNumbers>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            Ok(Self {
                path: file_of(get_version as *const c_void)
                    .map_or_else(|| name.into(), |file| file.to_string_lossy().into_owned()),
                version,
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                add_name: *library.get("nvrtcAddNameExpression")?,
                lowered_name: *library.get("nvrtcGetLoweredName")?,
                compile: *library.get("nvrtcCompileProgram")?,
                describe: *library.get("nvrtcGetErrorString")?,
                log: getters("ProgramLog")?,
                ptx: getters("PTX")?,
                cubin: getters("CUBIN")?,
            })
        }
    }

    /// A failure is a `Compile` error, whose message is the compiler's log.
    pub fn compile(&self, source: &Source) -> Result<Compiled> {
        let text = CTexts::new([&source.text, &source.file])?;
        let header_names = CTexts::new(source.headers.iter().map(|(name, _)| name))?;
        let headers = CTexts::new(source.headers.iter().map(|(_, text)| text))?;
        let options = &source.options;
        #[cfg(windows)]
        let options: &Vec<_> =
            &options.iter().map(|each| super::short_path::shortened(each)).collect();
        let (options, names) = (CTexts::new(options)?, CTexts::new(&source.names)?);
        let mut program = null_mut();
        // SAFETY: every list has its stated length and outlives the program, which is destroyed once.
        unsafe {
            let (text, name, count) = (text.pointers[0], text.pointers[1], headers.count());
            let (headers, header_names) =
                (headers.pointers.as_ptr(), header_names.pointers.as_ptr());
            self.check((self.create)(&mut program, text, name, count, headers, header_names))?;
            let compiled = self.build(program, &options, &names);
            (self.destroy)(&mut program);
            compiled
        }
    }

    /// # Safety
    /// `program` is alive, and has not been compiled.
    unsafe fn build(&self, program: Program, options: &CTexts, names: &CTexts) -> Result<Compiled> {
        // SAFETY: the caller's promise, and each output has the room that NVRTC asked for.
        unsafe {
            let bytes = |(get_size, get): (GetSize, GetBytes)| {
                let mut size = 0;
                self.check(get_size(program, &mut size))?;
                let mut bytes = vec![0_u8; size];
                if size > 0 {
                    self.check(get(program, bytes.as_mut_ptr().cast()))?;
                }
                Ok::<_, Error>(bytes)
            };
            let text = |getters| {
                bytes(getters)
                    .map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
            };
            names
                .pointers
                .iter()
                .try_for_each(|&name| self.check((self.add_name)(program, name)))?;
            let status = (self.compile)(program, options.count(), options.pointers.as_ptr());
            let log = text(self.log)?;
            if status != 0 && !log.trim().is_empty() {
                return Err(Error::new(Code::Compile, log));
            }
            self.check(status)?;
            let symbol = |&name: &*const c_char| {
                let mut symbol = null();
                self.check((self.lowered_name)(program, name, &mut symbol))?;
                Ok(CStr::from_ptr(symbol).to_string_lossy().into_owned())
            };
            let symbols = names.pointers.iter().map(symbol).collect::<Result<_>>()?;
            Ok(Compiled { ptx: text(self.ptx)?, cubin: bytes(self.cubin)?, log, symbols })
        }
    }

    fn check(&self, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC gives a static C string for every number.
        let name = unsafe { CStr::from_ptr((self.describe)(status)) };
        Err(Error::new(Code::Compile, name.to_string_lossy()))
    }
}

/// A list of C strings.
struct CTexts {
    pointers: Vec<*const c_char>,
    _texts: Vec<CString>,
}

impl CTexts {
    fn new<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let texts = texts.into_iter().map(|text| CString::new(text.as_str()));
        let Ok(texts) = texts.collect::<std::result::Result<Vec<_>, _>>() else {
            bail!(Argument, "a program's text cannot hold a NUL character");
        };
        Ok(Self { pointers: texts.iter().map(|text| text.as_ptr()).collect(), _texts: texts })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }
}
