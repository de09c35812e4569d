//! A child with all that it starts: what a process group is on Unix.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, INFINITE, WaitForSingleObject,
};

use super::{checked, nt};

/// What a shell reports after SIGKILL.
const KILLED: u32 = 128 + 9;

// The standard library does not give out the handle of a child's first thread.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// All of it is killed if this process ends first, in whatever way.
pub struct Job {
    job: OwnedHandle,
    child: Child,
}

impl Job {
    /// The child gets a hidden console of its own, so it cannot write to this process's.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        // SAFETY: the handle is new, and is used only if there is one.
        let job = unsafe {
            let job = CreateJobObjectW(ptr::null(), ptr::null());
            checked((!job.is_null()).into())?;
            OwnedHandle::from_raw_handle(job)
        };
        limit(&job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        // It must start nothing before it is in the job.
        let mut child = command.creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED).spawn()?;
        // SAFETY: both handles are open.
        let started = unsafe {
            checked(AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()))
                .and_then(|()| nt::judged(NtResumeProcess(child.as_raw_handle())))
        };
        started.inspect_err(|_| drop(child.kill()))?;
        Ok(Self { job, child })
    }

    /// Ends all of it.
    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), KILLED) };
    }

    /// Blocks until the child has ended.
    pub fn await_end(&self) {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.child.as_raw_handle(), INFINITE) };
    }

    /// Waits for the child, and lets what it left running live on.
    pub fn status(mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait()?;
        limit(&self.job, 0).and(Ok(status))
    }
}

fn limit(job: &OwnedHandle, flags: u32) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    let (start, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the structure is that of the class, and is only read.
    checked(unsafe {
        SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, start, size)
    })
}
