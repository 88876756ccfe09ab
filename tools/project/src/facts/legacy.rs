//! The flat facts that structured ones replaced.

use bunraku_eval::node::Node;
use bunraku_model::Value;
use bunraku_model::value::Collection;
use rustc_hash::FxHashSet;

/// The facts of a fixed name that Facter 4 marks as legacy.
const FIXED: &str = "architecture augeasversion bios_release_date bios_vendor bios_version \
    blockdevices boardassettag boardmanufacturer boardproductname boardserialnumber \
    chassisassettag chassistype dhcp_servers domain fqdn gid hardwareisa hardwaremodel hostname id \
    interfaces lsbdistcodename lsbdistdescription lsbdistid lsbdistrelease lsbmajdistrelease \
    lsbminordistrelease lsbrelease macosx_buildversion macosx_productname macosx_productversion \
    macosx_productversion_major macosx_productversion_minor macosx_productversion_patch \
    manufacturer memoryfree memoryfree_mb memorysize memorysize_mb operatingsystem \
    operatingsystemmajrelease operatingsystemrelease osfamily physicalprocessorcount \
    processorcount productname rubyplatform rubysitedir rubyversion selinux selinux_config_mode \
    selinux_config_policy selinux_current_mode selinux_enforced selinux_policyversion \
    serialnumber sshdsakey sshecdsakey sshed25519key sshrsakey swapencrypted swapfree swapfree_mb \
    swapsize swapsize_mb system32 uptime uptime_days uptime_hours uptime_seconds uuid \
    windows_display_version windows_edition_id windows_installation_type windows_product_name \
    windows_release_id xendomains zonename zones";

/// The facts that come plain, and once for each network interface.
const BY_INTERFACE: &str =
    "ipaddress ipaddress6 macaddress mtu netmask netmask6 network network6 scope6";

const PREFIXES: [&str; 4] = ["blockdevice_", "ldom_", "sp_", "sshfp_"];

/// Drops the facts that Puppet 8's agents no longer send, such as `osfamily`.
pub fn drop_legacy_facts(node: &mut Node) {
    let facts = Collection::make_mut(&mut node.facts);
    let fixed: FxHashSet<&str> = FIXED.split(' ').chain(BY_INTERFACE.split(' ')).collect();
    // A site's own fact, such as `network_zone`, names no interface and stays.
    let listed = facts.get("interfaces").and_then(Value::as_str).unwrap_or_default().to_owned();
    let interfaces: FxHashSet<&str> = listed.split(',').collect();
    let is_legacy = |name: &str| {
        fixed.contains(name)
            || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || name.strip_prefix("processor").is_some_and(|number| number.parse::<u32>().is_ok())
            || name.split_once('_').is_some_and(|(fact, interface)| {
                interfaces.contains(interface) && BY_INTERFACE.split(' ').any(|known| known == fact)
            })
    };
    facts.retain(|name, _| !name.as_str().is_some_and(is_legacy));
}
