# Parameters and properties: how each checks and converts a value.

# Specs match Puppet's words for a refusal, so an exception carries what is known of those.
def BunrakuAgent.noted(error, name, text) = error.tap { error.instance_variable_set("@bunraku_#{name}", text) }

module Puppet::Util::Errors
  def fail(*arguments)
    kind = arguments.first.is_a?(Class) ? arguments.shift : Puppet::Error
    arguments.pop if arguments.size > 1 && arguments.last.respond_to?(:backtrace)
    raise BunrakuAgent.noted(kind.new(arguments.join(' ')), :failure, 'in the words of the caller')
  end

  def devfail(message) = raise(Puppet::DevError, message)
  def adderrorcontext(error, _cause = nil) = error
  def error_context = ''
end

# What a type logs is no part of the verdict.
module BunrakuAgent::Quiet
  %i[debug info notice warning err alert emerg crit log send_log log_exception deprecation_warning
     warnonce notice_once debug_once].each { |level| define_method(level) { |*| nil } }
end

module BunrakuAgent::Coercion
  def self.boolean_values = %w[true false yes no]

  def self.boolean(value)
    word = value.to_s.downcase
    raise 'expected a boolean value' unless boolean_values.include?(word)

    word == 'true' || word == 'yes'
  end
end
Puppet.const_set(:Coercion, BunrakuAgent::Coercion)

# The words and patterns that an attribute takes.
class BunrakuAgent::Choices
  Choice = Struct.new(:name, :required_features, :aliases)

  def initialize
    @words = {}
    @patterns = []
  end

  def newvalue(name, options = {})
    name = name.to_s.to_sym unless name.is_a?(Regexp)
    choice = Choice.new(name, options[:required_features], [])
    name.is_a?(Regexp) ? @patterns << choice : @words[name.to_s] ||= choice
    choice
  end

  def newvalues(*names) = names.each { |name| newvalue(name) }

  def aliasvalue(name, other)
    choice = match?(other) or raise Puppet::DevError, "there is no value #{other} to alias"
    choice.aliases << name.to_s.to_sym
    @words[name.to_s] ||= choice
  end

  def empty? = @words.empty? && @patterns.empty?
  def values = @words.values.map(&:name).uniq
  def regexes = @patterns.map { |choice| choice.name.inspect }
  def value(name) = (@words.values + @patterns).find { |choice| choice.name == name }
  def doc = ''

  def match?(value)
    return if empty?

    text = value.to_s
    @words[text] || @patterns.find { |choice| choice.name.match?(text) }
  end

  def validate(value)
    return if empty? || match?(value)

    ways = []
    ways << "be one of #{@words.keys.join(', ')}" unless @words.empty?
    ways << "match #{regexes.join(' or ')}" unless @patterns.empty?
    words = "Invalid value #{value.inspect}."
    words += " Valid values are #{values.join(', ')}." unless @words.empty?
    words += " Valid values match #{regexes.join(', ')}." unless @patterns.empty?
    raise BunrakuAgent.noted(ArgumentError.new("it must #{ways.join(', or ')}"), :words, words)
  end

  def munge(value)
    word = match?(value)&.name
    word.is_a?(Symbol) ? word : value
  end
end

class Puppet::Parameter
  include Puppet::Util::Errors
  include BunrakuAgent::Quiet

  class << self
    attr_reader :required_features, :default
    attr_accessor :metaparam

    def new(*arguments, **options) = allocate.tap { |made| made.__send__(:initialize, *arguments, **options) }
    def initvars = (@value_collection = nil)
    def value_collection = (@value_collection ||= BunrakuAgent::Choices.new)
    def newvalues(*names) = value_collection.newvalues(*names)
    def aliasvalue(name, other) = value_collection.aliasvalue(name, other)
    def validate(&block) = define_method(:unsafe_validate, &block)
    def munge(&block) = define_method(:unsafe_munge, &block)
    def unmunge(&block) = define_method(:unsafe_unmunge, &block)
    def defaultto(value = nil, &block) = define_method(:default, &(block || proc { value }))
    def nodefault = (undef_method(:default) if method_defined?(:default))
    def sensitive(value = nil, &block) = define_method(:is_sensitive, &(block || proc { value }))
    def isrequired = (@required = true)
    def required? = @required || @isnamevar

    def required_features=(features)
      @required_features = [features].flatten.map { |feature| feature.to_s.downcase.to_sym }
    end
  end

  attr_accessor :resource, :parent, :sensitive

  def initialize(options = nil, resource: options[:resource], value: nil, should: nil)
    @resource = resource
    self.value = value || should if value || should
  end

  def name = self.class.name
  def to_s = name.to_s
  def path = "#{@resource.ref}/#{name}"
  def file = @resource.file
  def line = @resource.line
  def provider = @resource.provider
  def noop = @resource.noop
  def metaparam? = self.class.metaparam
  def isnamevar? = self.class.isnamevar?
  def required? = self.class.required?

  def unsafe_validate(value) = self.class.value_collection.validate(value)
  def unsafe_munge(value) = self.class.value_collection.munge(value)
  def unsafe_unmunge(value) = value
  def unmunge(value) = unsafe_unmunge(value)
  def value = (unmunge(@value) unless @value.nil?)

  def validate(value)
    unsafe_validate(value)
  rescue Puppet::Error, ArgumentError, TypeError
    raise
  rescue StandardError => e
    raise BunrakuAgent.noted(e, :lead, "Validate method failed for class #{name}: ")
  end

  def munge(value)
    unsafe_munge(value)
  rescue Puppet::Error
    raise
  rescue StandardError => e
    raise BunrakuAgent.noted(e, :lead, "Munging failed for value #{value.inspect} in class #{name}: ")
  end

  def value=(value)
    validate(value)
    @value = munge(value)
  end

  # Takes a value that cannot be checked, or has failed, so that other checks still see it.
  def bunraku_hold(value) = (@value = value)
end

class Puppet::Property
  class << self
    attr_accessor :unmanaged

    def array_matching = @array_matching || :first
    def value_name(value) = value_collection.match?(value)&.name

    def array_matching=(mode)
      @array_matching = mode.to_sym
    end

    def newvalue(name, options = {}, &block)
      define_method("set_#{name}", &block) if block && !name.is_a?(Regexp)
      value_collection.newvalue(name, options)
    end
  end

  attr_reader :shouldorig

  def match_all? = self.class.array_matching == :all
  def value = should
  def retrieve = BunrakuAgent.ask_machine
  def bunraku_hold(value) = (@should = @shouldorig = value.is_a?(Array) ? value : [value])

  def value=(values)
    self.should = values
  end

  def should
    return unless @should

    match_all? ? @should.map { |item| unmunge(item) } : unmunge(@should.first)
  end

  def should=(values)
    @shouldorig = values = values.is_a?(Array) ? values : [values]
    values.each { |item| validate(item) }
    @should = values.map { |item| munge(item) }
  end

  def unsafe_validate(value)
    self.class.value_collection.validate(value)
    validate_features_per_value(value)
  end

  def validate_features_per_value(value)
    needed = Array(self.class.value_collection.match?(value)&.required_features)
    return if needed.empty? || @resource.bunraku_by_provider { |candidate| candidate.satisfies?(needed) }

    raise ArgumentError, "the provider '#{provider.class.name}' lacks the feature '#{needed.join(', ')}'"
  end
end
