# Specs of functions. Their compile runs in the heap of the spec, and stays open.

module ::RSpec::Puppet
  class Function
    attr_reader :func, :func_name

    def initialize(name, func, scope)
      @func_name = name
      @func = func
      @scope = scope
    end

    def execute(*arguments, &block) = func.call(@scope, *frozen(arguments), &block)
    def call(_scope, *arguments) = execute(*arguments)
    def inspect = "#<function #{func_name}>"

    private

    # A function must not change its arguments.
    def frozen(value)
      value.each { |item| frozen(item) } if value.is_a?(Array) || value.is_a?(Hash)
      value.is_a?(Array) || value.is_a?(Hash) || value.is_a?(String) ? value.freeze : value
    end
  end

  # A function of the 3.x API, which gets copies of its arguments, and an empty string for `undef`.
  LegacyFunction = Struct.new(:name) do
    def call(scope, *arguments) = scope.send("function_#{name}", arguments.map { |it| copy(it).then { |own| own.nil? ? '' : own } })

    def copy(value)
      case value
      when Array then value.map { |item| copy(item) }
      when Hash then value.to_h { |key, item| [copy(key), copy(item)] }
      when String then value.frozen? ? value.dup : value
      when Regexp then value.inspect
      when :undef then nil
      else value
      end
    end
  end

  class Run
    attr_reader :error

    def with_params(*arguments) = tap { @arguments = arguments }
    def with_lambda(&block) = tap { @block = block }
    def and_return(value) = tap { @expected = [value] }
    def and_raise_error(first, second = nil) = tap { @expected_error = ::RSpec::Matchers::ExpectedError.of(first, ::RSpec::Puppet.words(second)) }
    def description = "run #{call_text} #{"and #{outcome}" if outcome}".rstrip
    def failure_message_when_negated = "expected #{call_text} not to #{outcome || 'succeed'}"

    def original_message = "expected #{call_text} to #{outcome || 'have run successfully'} instead of #{error ? "#{error.class}(#{error.message})" : @result.inspect}"

    def failure_message
      "expected #{call_text} to #{outcome || 'succeed'}, but it #{@error ? "raised #{Bunraku.explain(@error)}" : "returned #{@result.inspect}"}"
    end

    def matches?(function)
      @function = function
      @error = nil
      begin
        @result = function.execute(*@arguments, &@block)
      rescue Exception => e
        # The real thing may have the library.
        Native.unsupported("the library `#{e.path}`") if e.is_a?(LoadError) && !@expected_error
        Native.unsupported('a class of Ruby in place of a type') if e.is_a?(ArgumentError) && !@expected_error && @arguments&.any?(Class)
        @error = e
      end
      return !@error.nil? && @expected_error === @error if @expected_error

      @error.nil? && (@expected.nil? || returned?(@expected.first))
    end

    private

    def call_text = "#{@function&.func_name}(#{::RSpec::Matchers.list(@arguments || [])})"
    def outcome = @expected_error ? "raise #{@expected_error}" : @expected && "return #{::RSpec::Matchers.show(@expected.first)}"

    def returned?(expected)
      case expected
      when Regexp then !(@result =~ expected).nil?
      when ::RSpec::Matchers::Base then expected.phrase? && expected === @result
      when ::RSpec::Matchers::Composable then Native.unsupported('a custom matcher in `and_return`')
      else @result == expected
      end
    end
  end

  module FunctionExampleGroup
    include ManifestMatchers
    include Support

    def run = Run.new
    def subject = @subject ||= find_function
    def compiler = scope.compiler
    def call_function(name, *arguments) = scope.call_function(name, arguments)

    def scope
      @scope ||= begin
        Bunraku.start(compile_request(:function, pre_cond || main_manifest))
        ::Puppet.settings.is_live = true
        # A mock of the scope's source needs that to be one object.
        ::Puppet.lookup(:global_scope).tap { |top| top.source.then { |source| top.define_singleton_method(:source) { source } } }
      end
    end

    def find_function(name = self.class.top_level_description)
      found = scope && Bunraku.function(name)
      Function.new(name, found.is_a?(Symbol) ? LegacyFunction.new(found) : found, scope) if found
    end

    # The resources so far, to which the next call of a function can add.
    def catalogue = Catalog.new(Bunraku.catalog_of(compiler.catalog.resources.map { |it| [it.type, it.title, it.to_hash] }))
  end
end
