# What a Ruby process gives a suite, and the sandbox does not: gems, a call stack, temporary files.

class ::Object
  private

  def require(name)
    name = name.respond_to?(:to_path) ? name.to_path : name
    provided = Bunraku.provide(name)
    return provided unless provided.nil?

    super(name.start_with?('./', '../') ? File.expand_path(name) : name)
  rescue LoadError => e
    raise unless e.path == name

    ::RSpec::Core::AbsentGems.from_bundle?(name) { super(name) } || ::RSpec::Core::AbsentGems.add?(name) || raise(e)
  end

  def load(name) = super(File.file?(name) ? File.expand_path(name) : name)
  def gem(*) = true
  def at_exit = nil

  def caller(start = 1, length = nil)
    raise 'here'
  rescue RuntimeError => e
    lines = e.backtrace.reject { |line| line.start_with?('<internal:') }.drop(start)
    length ? lines.first(length) : lines
  end
end

module ::RSpec::Core
  # A gem of the Gemfile may be absent, or more than this Ruby can run. Only the examples that
  # use it need fail.
  module AbsentGems
    def self.names = @names ||= []

    # Suites rely on these without naming them, because a gem that they do name brings them along.
    BROUGHT = {
      'overcommit' => %w[iniparse], 'r10k' => %w[faraday minitar puppet_forge], 'puppet' => %w[concurrent deep_merge hocon]
    }.freeze

    def self.declared
      read = ->(file) { File.file?(file) ? File.read(file) : '' }
      named = read['Gemfile'].scan(/^\s*gem[ (]+['"]([^'"]+)/).flatten
      named + BROUGHT.values_at(*named).compact.flatten + read['Gemfile.lock'].scan(/^ {4}(\S+) \(/).flatten
    end

    def self.add?(library)
      gems = declared.map { |gem| gem.tr('-_', '/') }
      return false unless gems.any? { |gem| "#{library.tr('-_', '/')}/".start_with?("#{gem}/") }

      ::Module.prepend(Constants) if names.empty?
      names << library
    end

    # Anything that is missing may be one of theirs.
    def self.refuse(what)
      Native.unsupported("#{what}, perhaps from the gem `#{names.uniq.join('` or `')}`") unless names.empty?
    end

    # Whether Bundler has put the library into the repository, and the block could load it.
    def self.from_bundle?(library, &load)
      file = Dir["{.,}vendor/{bundle/,}ruby/*/{bundler/,}gems/*/lib/#{library}.rb"].max or return false
      $LOAD_PATH << File.expand_path(file.delete_suffix("/#{library}.rb"))
      Bunraku.attempt(&load).nil?
    rescue ScriptError, StandardError
      false
    end

    module Constants
      def const_missing(name) = AbsentGems.refuse("the constant `#{name}`")
    end
  end
end

# Specs ask this to learn which methods `crypt` has, and here it has those of a current glibc.
require 'etc'
module ::Etc
  CS_GNU_LIBC_VERSION = 2
  def self.confstr(name) = name == CS_GNU_LIBC_VERSION ? 'glibc 2.36' : Native.unsupported('`Etc.confstr`')
end

# Specs name these where any existing path will do.
%i[exist? directory?].each do |name|
  native = File.method(name)
  File.define_singleton_method(name) { |path| %w[/ /etc /tmp].include?(path) || native.call(path) }
end

# Files below the temporary folder exist only in memory.
class << ::Dir
  def tmpdir = Bunraku.temporary_folder.tap { |folder| FileUtils.mkdir_p(folder) }

  def mktmpdir(prefix = 'd', parent = nil)
    folder = unused_name(prefix, parent)
    FileUtils.mkdir_p(folder)
    block_given? ? yield(folder) : folder
  end

  def unused_name(parts, parent)
    prefix, suffix = parts
    File.join(parent || tmpdir, "#{prefix}#{@names_made = (@names_made || 0) + 1}#{suffix}")
  end
end

class << ::Tempfile
  def create(name = '', parent = nil)
    file = File.open(Dir.unused_name(name, parent), 'w+')
    file.define_singleton_method(:unlink) { File.delete(path) if File.exist?(path) }
    file.define_singleton_method(:delete) { unlink }
    file.define_singleton_method(:close!) { unlink }
    block_given? ? yield(file) : file
  end
  alias new create
  alias open create
end

class << ::FileUtils
  def touch(paths, **) = Array(paths).each { |path| File.open(path, 'a').close }

  # Empty folders stay, since no name is given out twice.
  def rm_rf(paths, **)
    Array(paths).each do |path|
      next File.delete(path) if File.file?(path)

      rm_rf(Dir.children(path).map { |name| File.join(path, name) }) if File.directory?(path)
    end
  end
  %i[rm rm_f rm_r remove_entry remove_entry_secure remove_dir].each { |name| alias_method name, :rm_rf }
end
