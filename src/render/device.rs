//! Finds an adapter, opens a device, and turns the device's errors into diagnostics.

use std::error::Error;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Backends, BufferUsages, ErrorFilter, Features};

use super::quirks;
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::shader::Capabilities;
use crate::source::printable;

type Surface = wgpu::Surface<'static>;

/// An open device. Its clones share the device.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter and its back end, as the user is told them.
    pub name: String,
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// What the device can do, within the user's restriction.
    pub capabilities: Capabilities,
    restriction: Option<Capabilities>,
    lost: Arc<AtomicBool>,
    presence: Presence,
}

/// Tells whether anything still holds a device, or an object that was made on it.
#[derive(Clone, Debug)]
pub struct Presence(Weak<()>);

impl Presence {
    pub fn is_held(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// The error when no device can be opened.
#[derive(Debug)]
pub struct NoGpu {
    reason: String,
}

impl NoGpu {
    fn because(reason: impl fmt::Display) -> Self {
        Self {
            reason: reason.to_string(),
        }
    }
}

impl fmt::Display for NoGpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "no graphics adapter can be used: {}", self.reason)?;
        f.write_str(
            "  help: install your GPU's driver; on Linux, the package mesa-vulkan-drivers \
             also has a software one. `check` and `layout` work without any",
        )
    }
}

impl Error for NoGpu {}

impl Gpu {
    /// Opens a device with no window. `restriction` is what the user has limited it to.
    pub fn headless(restriction: Option<Capabilities>) -> Result<Self, NoGpu> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle;
        let (gpu, _) = Self::open(restriction, descriptor, |_| Ok(None))?;
        Ok(gpu)
    }

    /// Opens a device that can present to the surface from `make_surface`, if that makes
    /// one.
    pub fn open(
        restriction: Option<Capabilities>,
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        make_surface: impl Fn(&wgpu::Instance) -> Result<Option<Surface>, wgpu::CreateSurfaceError>,
    ) -> Result<(Self, Option<Surface>), NoGpu> {
        let open_among = |backends| -> Result<_, NoGpu> {
            let instance = new_instance(backends, descriptor());
            let surface = make_surface(&instance).map_err(NoGpu::because)?;
            let adapter = request_adapter(&instance, surface.as_ref())?;
            let gpu = Self::on_adapter(instance, adapter, restriction.clone())?;
            log::debug!("drawing on {}", gpu.name);
            Ok((gpu, surface))
        };
        // Loading OpenGL costs time and memory, so it is a last resort.
        open_among(Backends::PRIMARY)
            .or_else(|first_error| open_among(Backends::SECONDARY).map_err(|_| first_error))
    }

    /// Opens another device on the same adapter.
    pub fn sibling(&self) -> Result<Self, NoGpu> {
        Self::on_adapter(
            self.instance.clone(),
            self.adapter.clone(),
            self.restriction(),
        )
    }

    fn on_adapter(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        restriction: Option<Capabilities>,
    ) -> Result<Self, NoGpu> {
        let unwanted = Features::all_experimental_mask() | Features::MAPPABLE_PRIMARY_BUFFERS;
        let features = adapter.features() - unwanted;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(NoGpu::because)?;

        let info = adapter.get_info();
        let mut capabilities = Capabilities {
            features,
            limits: device.limits(),
            downlevel: adapter.get_downlevel_capabilities().flags,
            quirks: quirks::of_adapter(&info),
        };
        if let Some(allowed) = &restriction {
            capabilities.features &= allowed.features;
            capabilities.limits = capabilities.limits.or_worse_values_from(&allowed.limits);
        }
        Ok(Self {
            name: format!("{} ({})", info.name, info.backend),
            lost: watch_for_loss(&device),
            presence: log_uncaptured_errors(&device),
            instance,
            adapter,
            device,
            queue,
            capabilities,
            restriction,
        })
    }

    /// What the user has limited the device to.
    pub fn restriction(&self) -> Option<Capabilities> {
        self.restriction.clone()
    }

    pub fn presence(&self) -> Presence {
        self.presence.clone()
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Counts the device as lost because it has dropped work, and gives the error for
    /// that.
    pub(super) fn give_up(&self, message: &str) -> Diagnostic {
        self.lost.store(true, Ordering::Relaxed);
        Diagnostic::error(Code::DeviceLost, message).help("try a smaller size, or a lighter shader")
    }

    /// A buffer of zeros.
    pub fn empty_buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn buffer_with(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    pub(super) fn new_encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Waits until all that was submitted is done.
    pub fn wait(&self) {
        self.wait_for(None);
    }

    /// Waits until one submission is done, or else all of them.
    pub(super) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        let wait = wgpu::PollType::Wait {
            submission_index,
            timeout: None,
        };
        // wgpu panics if the device is lost during a wait.
        let outcome = contain("wgpu", "".as_ref(), || Ok(self.device.poll(wait)));
        let has_finished = outcome.is_ok_and(|polled| polled.is_ok());
        if !has_finished {
            self.lost.store(true, Ordering::Relaxed);
        }
    }

    /// Runs `work`, and turns the device's errors and wgpu's panics into a diagnostic.
    /// Error scopes are per thread, so the work of other threads does not count.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [
            ErrorFilter::Validation,
            ErrorFilter::Internal,
            ErrorFilter::OutOfMemory,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let outcome = contain("wgpu", "".as_ref(), work);

        // Every scope must be popped, the innermost first.
        let mut first_error = None;
        for scope in scopes.into_iter().rev() {
            let error = pollster::block_on(scope.pop());
            first_error = first_error.or(error);
        }
        match first_error {
            Some(error) => Err(explain(&error)),
            None => outcome,
        }
    }
}

/// wgpu's environment variables, such as `WGPU_BACKEND`, win over the arguments.
fn new_instance(backends: Backends, descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    let descriptor = wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty(),
        ..descriptor
    };
    wgpu::Instance::new(descriptor.with_env())
}

fn request_adapter(
    instance: &wgpu::Instance,
    compatible_surface: Option<&Surface>,
) -> Result<wgpu::Adapter, NoGpu> {
    let preference = wgpu::PowerPreference::from_env();
    let options = wgpu::RequestAdapterOptions {
        power_preference: preference.unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options))
        .map_err(|_| NoGpu::because("none was found"))
}

/// Gives a flag that is set when the device is lost.
fn watch_for_loss(device: &wgpu::Device) -> Arc<AtomicBool> {
    let lost = Arc::new(AtomicBool::new(false));
    let flag = lost.clone();
    device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
    lost
}

/// Logs the errors that no scope catches, at which wgpu would otherwise panic.
///
/// The device and its objects keep the handler alive. So a token that the handler holds
/// tells whether any of them is left.
fn log_uncaptured_errors(device: &wgpu::Device) -> Presence {
    let token = Arc::new(());
    let presence = Presence(Arc::downgrade(&token));
    device.on_uncaptured_error(Arc::new(move |error| {
        let _held = &token;
        log::error!("{}", printable(&error.to_string()));
    }));
    presence
}

/// The root cause becomes the message, and the causes above it become notes.
fn explain(error: &wgpu::Error) -> Diagnostic {
    /// The first two errors of a chain only name the kind of error and the call.
    const WRAPPERS: usize = 2;

    if let wgpu::Error::OutOfMemory { .. } = error {
        return Diagnostic::error(Code::GpuMemory, "the GPU is out of memory")
            .help("use smaller textures, buffers or passes, or a smaller picture");
    }
    let chain = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
    let mut causes: Vec<_> = chain.skip(WRAPPERS).map(ToString::to_string).collect();
    let root = causes.pop().unwrap_or_else(|| error.to_string());
    let mut diagnostic =
        Diagnostic::error(Code::Device, format!("the device refuses this: {root}"));
    for cause in causes {
        diagnostic = diagnostic.note(cause);
    }
    diagnostic
}
