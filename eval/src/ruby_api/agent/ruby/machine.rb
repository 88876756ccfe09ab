# The node's machine, of which only the facts are known.
#
# Code that asks for more gets a guess or an exception. Either way the check is counted as
# skipped, and no fault comes of it. Files, programs and DNS are refused outside Ruby.

module BunrakuAgent
  Unknown = Class.new(Exception)

  def self.ask_machine = raise(guess(Unknown))

  # The features that follow from the facts. Any other is `nil`.
  def self.system_feature(name)
    { posix: !windows?, microsoft_windows: windows?, root: true }[name.to_s.to_sym]
  end

  module Paths
    def absolute_path?(path, platform = nil) = platform ? super : path.is_a?(String) && BunrakuAgent.absolute?(path)
    def which(_program) = BunrakuAgent.guess(nil)
  end

  module Homes
    def expand_path(path, *) = path.to_s.start_with?('~') ? BunrakuAgent.guess(path.to_s.sub('~', '/home/')) : super
  end

  module Facts
    %i[value [] fact].each { |method| define_method(method) { |name| super(BunrakuAgent.note_fact(name)) } }
    def to_hash = BunrakuAgent.note_fact(nil) || super
  end

  module Features
    def method_missing(method, *)
      known = BunrakuAgent.system_feature(method.to_s.chomp('?'))
      known.nil? ? BunrakuAgent.guess(true) : known
    end
  end
end

Facter.singleton_class.prepend(BunrakuAgent::Facts)
File.singleton_class.prepend(BunrakuAgent::Homes)
Puppet.features.class.prepend(BunrakuAgent::Features)
[Puppet::Type, Puppet::Parameter, Puppet::Provider].each { |user| user.prepend(BunrakuAgent::Paths) }
[Puppet::Util, Puppet::Type, Puppet::Parameter, Puppet::Provider].each do |user|
  user.singleton_class.prepend(BunrakuAgent::Paths)
end

def (Puppet::Util::Platform).windows? = BunrakuAgent.windows?
# What the server would send is not asked for either.
Puppet.const_set(:FileServing, Module.new { def self.const_missing(_name) = BunrakuAgent.ask_machine })
def Dir.home(*) = BunrakuAgent.ask_machine

module BunrakuAgent::Accounts
  %i[getpwnam getpwuid getgrnam getgrgid getlogin uid euid gid egid].each do |method|
    define_method(method) { |*| BunrakuAgent.ask_machine }
  end
end
Object.const_set(:Etc, Module.new)
[Etc, Process, Puppet::Util].each { |owner| owner.singleton_class.prepend(BunrakuAgent::Accounts) }
