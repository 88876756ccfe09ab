# The requests and responses of Net::HTTP.
module ::Net
  extend Partial

  class ProtocolError < StandardError; end
  class HTTPBadResponse < StandardError; end
  class HTTPHeaderSyntaxError < StandardError; end
  %i[OpenTimeout ReadTimeout WriteTimeout].each { |name| const_set(name, Class.new(Timeout::Error)) }

  module HTTPExceptions
    attr_reader :response

    def initialize(message, response)
      super(message)
      @response = response
    end
  end
  %i[HTTPError HTTPRetriableError HTTPServerException HTTPFatalError].each do |name|
    const_set(name, Class.new(ProtocolError) { include HTTPExceptions })
  end
  HTTPClientException = HTTPServerException

  module HTTPHeader
    def [](name) = @header[name.to_s.downcase]&.join(', ')
    def key?(name) = @header.key?(name.to_s.downcase)
    def get_fields(name) = @header[name.to_s.downcase]&.dup
    def delete(name) = @header.delete(name.to_s.downcase)
    def add_field(name, value) = (@header[name.to_s.downcase] ||= []).concat([value].flatten.map(&:to_s))
    def to_hash = @header.dup
    def each_header(&block) = @header.transform_values { |values| values.join(', ') }.each(&block)
    def content_type = self['content-type']&.then { |type| type.split(';').first.to_s.strip }
    def content_length = self['content-length']&.to_i
    def basic_auth(user, password) = self['authorization'] = "Basic #{["#{user}:#{password}"].pack('m0')}"
    alias each each_header

    def []=(name, value)
      delete(name)
      add_field(name, value) if value
    end

    def initialize_http_header(fields)
      @header = {}
      fields&.each { |name, value| self[name] = value&.strip }
    end

    def content_type=(type)
      self['content-type'] = type
    end

    def set_form_data(fields)
      self.body = URI.encode_www_form(fields)
      self.content_type = 'application/x-www-form-urlencoded'
    end
    alias form_data= set_form_data
  end

  class HTTPGenericRequest
    include Partial
    include HTTPHeader
    attr_reader :method, :path, :uri
    attr_accessor :body

    def inspect = "#<#{self.class} #{method}>"
  end

  class HTTPRequest < HTTPGenericRequest
    def initialize(target, fields = nil)
      raise ArgumentError, 'no HTTP request path given' unless target

      @method = self.class::METHOD
      @uri = target if target.is_a?(URI::Generic)
      raise ArgumentError, 'not an HTTP URI' if @uri && !@uri.is_a?(URI::HTTP)

      @path = @uri ? @uri.request_uri : target.dup
      raise ArgumentError, 'HTTP request path is empty' if @path.empty?

      initialize_http_header(fields)
      self['accept-encoding'] ||= 'gzip;q=1.0,deflate;q=0.6,identity;q=0.3'
      self['accept'] ||= '*/*'
      self['user-agent'] ||= 'Ruby'
      self['host'] ||= @uri.port == @uri.default_port ? @uri.host : "#{@uri.host}:#{@uri.port}" if @uri
    end
  end

  class HTTPResponse
    include Partial
    include HTTPHeader
    attr_reader :http_version, :code, :message
    attr_accessor :body, :uri
    alias msg message
    alias entity body

    def initialize(http_version, code, message)
      @http_version = http_version
      @code = code
      @message = message
      @header = {}
    end

    def read_body
      yield body if block_given? && body && !body.empty?
      body
    end

    def response = self
    def header = self
    def code_type = self.class
    def inspect = "#<#{self.class} #{code} #{message} readbody=true>"
    def error! = raise(self.class::EXCEPTION_TYPE.new("#{code} #{message.dump}", self))
    def value = is_a?(HTTPSuccess) ? nil : error!
  end

  # The class and the phrase of each status. A class is named after its phrase.
  STATUSES = {}
  {
    HTTPSuccess: [HTTPError, { 200 => 'OK', 201 => 'Created', 202 => 'Accepted', 204 => 'No Content', 206 => 'Partial Content' }],
    HTTPRedirection: [HTTPRetriableError, {
      301 => 'Moved Permanently', 302 => 'Found', 303 => 'See Other', 304 => 'Not Modified',
      307 => 'Temporary Redirect', 308 => 'Permanent Redirect'
    }],
    HTTPClientError: [HTTPServerException, {
      400 => 'Bad Request', 401 => 'Unauthorized', 403 => 'Forbidden', 404 => 'Not Found', 405 => 'Method Not Allowed',
      406 => 'Not Acceptable', 408 => 'Request Timeout', 409 => 'Conflict', 410 => 'Gone', 412 => 'Precondition Failed',
      415 => 'Unsupported Media Type', 422 => 'Unprocessable Entity', 429 => 'Too Many Requests'
    }],
    HTTPServerError: [HTTPFatalError, {
      500 => 'Internal Server Error', 501 => 'Not Implemented', 502 => 'Bad Gateway', 503 => 'Service Unavailable',
      504 => 'Gateway Timeout'
    }]
  }.each do |name, (exception, phrases)|
    family = const_set(name, Class.new(HTTPResponse))
    family.const_set(:EXCEPTION_TYPE, exception)
    phrases.each { |status, phrase| STATUSES[status] = [const_set("HTTP#{phrase.delete(' ')}", Class.new(family)), phrase] }
  end
  HTTPMovedTemporarily = HTTPFound
  private_constant :STATUSES
end
