//! The flat facts that structured ones replaced, and that agents send no more since Puppet 8.
//!
//! ```
//! let fact = bunraku_model::legacy_facts::find("osfamily").unwrap();
//! assert_eq!(fact.replacement().unwrap(), "$facts['os']['family']");
//! ```

use crate::Value;
use crate::value::{Map, quote};

/// A legacy fact, and what stands for it today.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LegacyFact {
    /// The keys below `$facts`, if one structured fact has the same value.
    pub path: Option<Vec<String>>,
    /// Whether the name can only be Facter's. `network_zone` may be of an interface, or a site's own.
    pub is_certain: bool,
    /// Puppet code that computes the value, where there is no path.
    expression: Option<String>,
}

impl LegacyFact {
    /// Puppet code that gives the same value.
    pub fn replacement(&self) -> Option<String> {
        let Some(path) = &self.path else { return self.expression.clone() };
        Some(path.iter().fold("$facts".to_owned(), |code, key| format!("{code}[{}]", quote(key))))
    }

    fn at<'a>(path: impl IntoIterator<Item = &'a str>) -> LegacyFact {
        let path = Some(path.into_iter().map(str::to_owned).collect());
        LegacyFact { path, is_certain: true, expression: None }
    }

    fn computed(expression: impl Into<String>) -> LegacyFact {
        LegacyFact { path: None, is_certain: true, expression: Some(expression.into()) }
    }
}

/// The legacy fact of that name, on any machine.
pub fn find(name: &str) -> Option<LegacyFact> {
    if let Some(path) = dotted_path(name) {
        return Some(LegacyFact::at(path.split('.')));
    }
    computed(name).map(LegacyFact::computed).or_else(|| of_a_part(name))
}

/// Like [`find`], for a node with these facts, whose interfaces settle what is uncertain.
pub fn find_among(name: &str, facts: &Map) -> Option<LegacyFact> {
    let has_interface = |interface: &str| {
        let listed = facts.get("interfaces").and_then(Value::as_str).unwrap_or_default();
        let described = || facts.get("networking")?.as_hash()?.get("interfaces")?.as_hash();
        listed.split(',').any(|known| known == interface)
            || described().is_some_and(|all| all.contains_key(interface))
    };
    let is_of_interface = || name.split_once('_').is_some_and(|(_, rest)| has_interface(rest));
    find(name).filter(|fact| fact.is_certain || is_of_interface())
}

fn dotted_path(name: &str) -> Option<&'static str> {
    Some(match name {
        "architecture" => "os.architecture",
        "augeasversion" => "augeas.version",
        "bios_release_date" => "dmi.bios.release_date",
        "bios_vendor" => "dmi.bios.vendor",
        "bios_version" => "dmi.bios.version",
        "boardassettag" => "dmi.board.asset_tag",
        "boardmanufacturer" => "dmi.board.manufacturer",
        "boardproductname" => "dmi.board.product",
        "boardserialnumber" => "dmi.board.serial_number",
        "chassisassettag" => "dmi.chassis.asset_tag",
        "chassistype" => "dmi.chassis.type",
        "domain" => "networking.domain",
        "fqdn" => "networking.fqdn",
        "gid" => "identity.group",
        "hardwareisa" => "processors.isa",
        "hardwaremodel" => "os.hardware",
        "hostname" => "networking.hostname",
        "id" => "identity.user",
        "ipaddress" => "networking.ip",
        "ipaddress6" => "networking.ip6",
        "lsbdistcodename" => "os.distro.codename",
        "lsbdistdescription" => "os.distro.description",
        "lsbdistid" => "os.distro.id",
        "lsbdistrelease" => "os.distro.release.full",
        "lsbmajdistrelease" => "os.distro.release.major",
        "lsbminordistrelease" => "os.distro.release.minor",
        "lsbrelease" => "os.distro.specification",
        "macaddress" => "networking.mac",
        "macosx_buildversion" => "os.macosx.build",
        "macosx_productname" => "os.macosx.product",
        "macosx_productversion" => "os.macosx.version.full",
        "macosx_productversion_major" => "os.macosx.version.major",
        "macosx_productversion_minor" => "os.macosx.version.minor",
        "macosx_productversion_patch" => "os.macosx.version.patch",
        "manufacturer" => "dmi.manufacturer",
        "memoryfree" => "memory.system.available",
        "memorysize" => "memory.system.total",
        "netmask" => "networking.netmask",
        "netmask6" => "networking.netmask6",
        "network" => "networking.network",
        "network6" => "networking.network6",
        "operatingsystem" => "os.name",
        "operatingsystemmajrelease" => "os.release.major",
        "operatingsystemrelease" => "os.release.full",
        "osfamily" => "os.family",
        "physicalprocessorcount" => "processors.physicalcount",
        "processorcount" => "processors.count",
        "productname" => "dmi.product.name",
        "rubyplatform" => "ruby.platform",
        "rubysitedir" => "ruby.sitedir",
        "rubyversion" => "ruby.version",
        "scope6" => "networking.scope6",
        "selinux" => "os.selinux.enabled",
        "selinux_config_mode" => "os.selinux.config_mode",
        "selinux_config_policy" => "os.selinux.config_policy",
        "selinux_current_mode" => "os.selinux.current_mode",
        "selinux_enforced" => "os.selinux.enforced",
        "selinux_policyversion" => "os.selinux.policy_version",
        "serialnumber" => "dmi.product.serial_number",
        "sp_boot_mode" => "system_profiler.boot_mode",
        "sp_boot_rom_version" => "system_profiler.boot_rom_version",
        "sp_boot_volume" => "system_profiler.boot_volume",
        "sp_cpu_type" => "system_profiler.processor_name",
        "sp_current_processor_speed" => "system_profiler.processor_speed",
        "sp_kernel_version" => "system_profiler.kernel_version",
        "sp_l2_cache_core" => "system_profiler.l2_cache_per_core",
        "sp_l3_cache" => "system_profiler.l3_cache",
        "sp_local_host_name" => "system_profiler.computer_name",
        "sp_machine_model" => "system_profiler.model_identifier",
        "sp_machine_name" => "system_profiler.model_name",
        "sp_number_processors" => "system_profiler.cores",
        "sp_os_version" => "system_profiler.system_version",
        "sp_packages" => "system_profiler.processors",
        "sp_physical_memory" => "system_profiler.memory",
        "sp_platform_uuid" => "system_profiler.hardware_uuid",
        "sp_secure_vm" => "system_profiler.secure_virtual_memory",
        "sp_serial_number" => "system_profiler.serial_number",
        "sp_smc_version_system" => "system_profiler.smc_version",
        "sp_uptime" => "system_profiler.uptime",
        "sp_user_name" => "system_profiler.username",
        "sshdsakey" => "ssh.dsa.key",
        "sshecdsakey" => "ssh.ecdsa.key",
        "sshed25519key" => "ssh.ed25519.key",
        "sshrsakey" => "ssh.rsa.key",
        "swapencrypted" => "memory.swap.encrypted",
        "swapfree" => "memory.swap.available",
        "swapsize" => "memory.swap.total",
        "system32" => "os.windows.system32",
        "uptime" => "system_uptime.uptime",
        "uptime_days" => "system_uptime.days",
        "uptime_hours" => "system_uptime.hours",
        "uptime_seconds" => "system_uptime.seconds",
        "uuid" => "dmi.product.uuid",
        "windows_display_version" => "os.windows.display_version",
        "windows_edition_id" => "os.windows.edition_id",
        "windows_installation_type" => "os.windows.installation_type",
        "windows_product_name" => "os.windows.product_name",
        "windows_release_id" => "os.windows.release_id",
        "zonename" => "solaris_zones.current",
        _ => return None,
    })
}

fn computed(name: &str) -> Option<&'static str> {
    Some(match name {
        "blockdevices" => "$facts['disks'].keys.join(',')",
        "dhcp_servers" => {
            "Hash($facts['networking']['interfaces'].map |$name, $it| { [$name, $it['dhcp']] })"
        }
        "interfaces" => "$facts['networking']['interfaces'].keys.join(',')",
        "memoryfree_mb" => "$facts['memory']['system']['available_bytes'] / 1048576.0",
        "memorysize_mb" => "$facts['memory']['system']['total_bytes'] / 1048576.0",
        "swapfree_mb" => "$facts['memory']['swap']['available_bytes'] / 1048576.0",
        "swapsize_mb" => "$facts['memory']['swap']['total_bytes'] / 1048576.0",
        "xendomains" => "$facts['xen']['domains'].join(',')",
        "zones" => "$facts['solaris_zones']['zones'].length",
        _ => return None,
    })
}

/// The facts that come once for each processor, interface, disk, host key or zone.
fn of_a_part(name: &str) -> Option<LegacyFact> {
    if let Some(number) = name.strip_prefix("processor") {
        let number: u32 = number.parse().ok()?;
        return Some(LegacyFact::computed(format!("$facts['processors']['models'][{number}]")));
    }
    let (kind, part) = name.split_once('_')?;
    let of_interface = |key| LegacyFact {
        is_certain: false,
        ..LegacyFact::at(["networking", "interfaces", part, key])
    };
    Some(match (kind, part.rsplit_once('_')) {
        ("ipaddress", _) => of_interface("ip"),
        ("ipaddress6", _) => of_interface("ip6"),
        ("macaddress", _) => of_interface("mac"),
        ("mtu" | "netmask" | "netmask6" | "network" | "network6" | "scope6", _) => {
            of_interface(kind)
        }
        ("blockdevice", Some((disk, "size"))) => LegacyFact::at(["disks", disk, "size_bytes"]),
        ("blockdevice", Some((disk, key @ ("model" | "vendor")))) => {
            LegacyFact::at(["disks", disk, key])
        }
        ("ldom", _) => LegacyFact::at(name.split('_')),
        ("sshfp", None) if matches!(part, "dsa" | "ecdsa" | "ed25519" | "rsa") => {
            let prints = format!("$facts['ssh']['{part}']['fingerprints']");
            LegacyFact::computed(format!("{prints}.values.join(\"\\n\")"))
        }
        ("zone", Some((zone, "iptype"))) => {
            LegacyFact::at(["solaris_zones", "zones", zone, "ip_type"])
        }
        ("zone", Some((zone, key @ ("brand" | "id" | "name" | "path" | "status" | "uuid")))) => {
            LegacyFact::at(["solaris_zones", "zones", zone, key])
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_has_its_replacement() {
        let replacement = |name| find(name).and_then(|fact| fact.replacement());
        for (name, code) in [
            ("lsbmajdistrelease", "$facts['os']['distro']['release']['major']"),
            ("ipaddress_br_0", "$facts['networking']['interfaces']['br_0']['ip']"),
            ("blockdevice_sda_size", "$facts['disks']['sda']['size_bytes']"),
            ("processor12", "$facts['processors']['models'][12]"),
            ("zones", "$facts['solaris_zones']['zones'].length"),
        ] {
            assert_eq!(replacement(name).as_deref(), Some(code));
        }
        for name in ["os", "processors", "kernel", "sp_own", "zone_id", "blockdevice_list"] {
            assert_eq!(replacement(name), None, "{name}");
        }
    }

    #[test]
    fn a_fact_of_an_interface_needs_that_interface() {
        let facts = Map::from_iter([("interfaces".into(), "eth0,lo".into())]);
        assert!(find_among("network_eth0", &facts).is_some());
        assert!(find_among("network_zone", &facts).is_none());
    }
}
