# voxpupuli-test's helpers for facts.

require 'rspec-puppet-facts'

class ::Object
  include ::RspecPuppetFacts

  private

  def override_facts(facts, **overrides) = Bunraku.deep_copy(facts).tap { |copy| apply_overrides!(copy, overrides, false) }

  def apply_overrides!(facts, overrides, has_string_keys)
    overrides.each do |key, value|
      key = key.to_s if has_string_keys
      value.is_a?(Hash) ? apply_overrides!(facts[key] ||= {}, value, true) : facts[key] = value
    end
  end

  def add_mocked_facts! = add_facts_for_metadata(RspecPuppetFacts.metadata)

  def add_facts_for_metadata(metadata)
    (metadata&.[]('dependencies') || []).each do |dependency|
      case dependency['name']&.sub('-', '/')
      when 'puppetlabs/stdlib' then add_stdlib_facts
      when 'puppet/systemd', 'camptocamp/systemd'
        add_custom_fact(:systemd, ->(_, facts) { facts[RspecPuppetFacts.key(:service_provider)] == 'systemd' })
      end
    end
  end

  def add_stdlib_facts
    add_custom_fact(:puppet_environmentpath, '/etc/puppetlabs/code/environments')
    add_custom_fact(:puppet_vardir, '/opt/puppetlabs/puppet/cache')
    add_custom_fact(:root_home, '/root')
    add_custom_fact(:service_provider, lambda do |_, facts|
      os = facts[RspecPuppetFacts.key(:os)]
      family = os['family'].downcase
      next os['release']['major'].to_i < 12 ? 'redhat' : 'systemd' if family == 'suse'
      next 'systemd' if %w[archlinux debian redhat].include?(family)
      next family if %w[freebsd openbsd windows].include?(family)

      { 'darwin' => 'launchd', 'gentoo' => 'openrc' }.fetch(family, 'init')
    end)
  end
end
