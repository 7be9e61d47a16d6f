//! Finds an adapter, opens a device, and turns the device's errors into diagnostics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use wgpu::{Backends, Features};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::shader::Capabilities;

#[derive(Clone, Debug)]
pub struct Gpu {
    pub name: String,
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    /// What the user has limited the device to.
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

#[derive(Debug)]
pub struct NoGpu(String);

impl std::fmt::Display for NoGpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "no graphics adapter can be used: {}\n  help: install your GPU's driver; on Linux, the package \
             mesa-vulkan-drivers also has a software one. `check` and `layout` work without any",
            self.0
        )
    }
}

impl std::error::Error for NoGpu {}

impl Gpu {
    pub fn headless(restriction: Option<Capabilities>) -> Result<Self, NoGpu> {
        Self::open(
            restriction,
            wgpu::InstanceDescriptor::new_without_display_handle,
            |_| Ok(None),
        )
        .map(|(gpu, _)| gpu)
    }

    /// A device that can present to the surface which `surface` makes, if it makes one.
    pub fn open(
        restriction: Option<Capabilities>,
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        surface: impl Fn(
            &wgpu::Instance,
        ) -> Result<Option<wgpu::Surface<'static>>, wgpu::CreateSurfaceError>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>), NoGpu> {
        let open = |backends| {
            let flags = wgpu::InstanceFlags::empty();
            let instance = wgpu::Instance::new(
                wgpu::InstanceDescriptor {
                    backends,
                    flags,
                    ..descriptor()
                }
                .with_env(),
            );
            let surface = surface(&instance).map_err(|error| NoGpu(error.to_string()))?;
            let options = wgpu::RequestAdapterOptions {
                power_preference: wgpu::PowerPreference::from_env()
                    .unwrap_or(wgpu::PowerPreference::HighPerformance),
                compatible_surface: surface.as_ref(),
                ..Default::default()
            };
            let adapter = pollster::block_on(instance.request_adapter(&options))
                .map_err(|_| NoGpu("none was found".into()))?;
            Ok((Self::on(instance, adapter, restriction.clone())?, surface))
        };
        // Loading OpenGL costs time and memory, so it is a last resort.
        let (gpu, surface) = open(Backends::PRIMARY)
            .or_else(|first: NoGpu| open(Backends::SECONDARY).map_err(|_| first))?;
        log::debug!("drawing on {}", gpu.name);
        Ok((gpu, surface))
    }

    /// Another device on the same adapter.
    pub fn sibling(&self) -> Result<Self, NoGpu> {
        Self::on(
            self.instance.clone(),
            self.adapter.clone(),
            self.restriction.clone(),
        )
    }

    pub fn restriction(&self) -> Option<Capabilities> {
        self.restriction.clone()
    }

    fn on(
        instance: wgpu::Instance,
        adapter: wgpu::Adapter,
        restriction: Option<Capabilities>,
    ) -> Result<Self, NoGpu> {
        let features = adapter.features()
            - Features::all_experimental_mask()
            - Features::MAPPABLE_PRIMARY_BUFFERS;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| NoGpu(error.to_string()))?;
        let lost = Arc::new(AtomicBool::new(false));
        let flag = lost.clone();
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        // The device and its objects keep their error handler alive, and so whatever that holds.
        let token = Arc::new(());
        let presence = Presence(Arc::downgrade(&token));
        // wgpu's default is a panic.
        device.on_uncaptured_error(Arc::new(move |error| {
            let _held = &token;
            log::error!("{}", crate::source::printable(&error.to_string()));
        }));
        let info = adapter.get_info();
        let capabilities = Capabilities {
            features: restriction
                .as_ref()
                .map_or(features, |only| features & only.features),
            limits: restriction.as_ref().map_or(device.limits(), |only| {
                device.limits().or_worse_values_from(&only.limits)
            }),
            downlevel: adapter.get_downlevel_capabilities().flags,
            quirks: super::quirks::of_adapter(&info),
        };
        Ok(Self {
            name: format!("{} ({})", info.name, info.backend),
            instance,
            adapter,
            device,
            queue,
            capabilities,
            restriction,
            lost,
            presence,
        })
    }

    pub fn presence(&self) -> Presence {
        self.presence.clone()
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// It holds zeros.
    pub fn empty_buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Counts the device as lost, because it has dropped work, and gives the error for that work.
    pub(super) fn give_up(&self, message: &str) -> Diagnostic {
        self.lost.store(true, Ordering::Relaxed);
        Diagnostic::error(Code::DeviceLost, message).help("try a smaller size, or a lighter shader")
    }

    /// Until all that was submitted is done.
    pub fn wait(&self) {
        self.wait_for(None);
    }

    pub(super) fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        let poll = || {
            Ok(self.device.poll(wgpu::PollType::Wait {
                submission_index,
                timeout: None,
            }))
        };
        // wgpu panics if the device is lost during a wait.
        if !matches!(
            crate::diagnostic::contain("wgpu", "".as_ref(), poll),
            Ok(Ok(_))
        ) {
            self.lost.store(true, Ordering::Relaxed);
        }
    }

    /// Runs `work`, and catches what the device has against it. Error scopes are per thread.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::Internal,
            wgpu::ErrorFilter::OutOfMemory,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let done = crate::diagnostic::contain("wgpu", "".as_ref(), work);
        let errors: Vec<_> = scopes
            .into_iter()
            .rev()
            .filter_map(|scope| pollster::block_on(scope.pop()))
            .collect();
        errors.first().map_or(done, |error| Err(explain(error)))
    }
}

fn explain(error: &wgpu::Error) -> Diagnostic {
    if let wgpu::Error::OutOfMemory { .. } = error {
        return Diagnostic::error(Code::GpuMemory, "the GPU is out of memory")
            .help("use smaller textures, buffers or passes, or a smaller picture");
    }
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |cause| {
        cause.source()
    });
    let mut causes: Vec<_> = causes.skip(2).map(ToString::to_string).collect();
    let root = causes.pop().unwrap_or_else(|| error.to_string());
    causes.into_iter().fold(
        Diagnostic::error(Code::Device, format!("the device refuses this: {root}")),
        Diagnostic::note,
    )
}
