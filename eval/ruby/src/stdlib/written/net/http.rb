# The client of Net::HTTP. It never connects: each request has the embedder's fixed answer.
module ::Net
  class HTTP
    include Partial

    %w[Get Head Post Put Patch Delete Options].each do |name|
      const_set(name, Class.new(HTTPRequest)).const_set(:METHOD, name.upcase)
    end

    class << self
      def default_port = 80
      def http_default_port = 80
      def https_default_port = 443
      def get(...) = get_response(...).body
      def post(uri, data, fields = nil) = at(uri).request(Post.new(uri, fields), data)
      def post_form(uri, form) = at(uri).request(Post.new(uri).tap { |request| request.form_data = form })
      def Proxy(*) = self

      def get_response(target, path = nil, port = nil, &block)
        return new(target, port).request(Get.new(path), &block) if path.is_a?(String)

        at(target).request(Get.new(target, path), &block)
      end

      def start(address, *rest, &block)
        settings = rest.last.is_a?(Hash) ? rest.pop : {}
        http = new(address, rest.first || (settings[:use_ssl] ? 443 : 80))
        http.use_ssl = settings[:use_ssl]
        http.start(&block)
      end

      private

      def at(uri) = new(uri.hostname, uri.port).tap { |http| http.use_ssl = uri.scheme == 'https' }
    end

    attr_reader :address, :port
    attr_writer :use_ssl
    # These say how to connect, which no answer depends on.
    attr_writer :open_timeout, :read_timeout, :write_timeout, :continue_timeout, :keep_alive_timeout, :max_retries,
                :ca_file, :ca_path, :cert, :cert_store, :ciphers, :key, :ssl_timeout, :ssl_version, :min_version,
                :max_version, :verify_depth, :verify_hostname, :verify_mode

    def initialize(address, port = nil, *_proxy)
      @address = address
      @port = port || 80
      @use_ssl = @started = false
    end

    def use_ssl? = !!@use_ssl
    def started? = @started
    def set_debug_output(_) = nil
    def inspect = "#<#{self.class} #{address}:#{port} open=#{started?}>"

    def start
      raise IOError, 'HTTP session already opened' if @started

      @started = true
      return self unless block_given?

      begin
        yield self
      ensure
        @started = false
      end
    end

    def finish
      raise IOError, 'HTTP session not yet started' unless @started

      @started = false
      nil
    end

    def request(request, _body = nil)
      status, fields, body = Native.request(request.method, url(request.path))
      kind, phrase = STATUSES.fetch(status) { Native.unsupported("the HTTP status #{status}") }
      response = kind.new('1.1', status.to_s, phrase.dup)
      fields.each { |name, value| response.add_field(name, value) }
      response.body = body unless request.method == 'HEAD' || [204, 304].include?(status)
      response.uri = request.uri
      yield response if block_given?
      response
    end

    def get(path, fields = nil, &block) = stream(Get.new(path, fields), &block)
    def post(path, _data, fields = nil, &block) = stream(Post.new(path, fields), &block)
    def patch(path, _data, fields = nil, &block) = stream(Patch.new(path, fields), &block)
    def put(path, _data, fields = nil) = request(Put.new(path, fields))
    def head(path, fields = nil) = request(Head.new(path, fields))
    def delete(path, fields = nil) = request(Delete.new(path, fields))
    def request_get(path, fields = nil, &block) = request(Get.new(path, fields), &block)
    def request_head(path, fields = nil, &block) = request(Head.new(path, fields), &block)
    def request_post(path, _data, fields = nil, &block) = request(Post.new(path, fields), &block)

    private

    def stream(message, &block) = request(message) { |response| response.read_body(&block) }

    def url(path)
      Native.unsupported('an HTTP request without a host') unless address
      host = address.include?(':') ? "[#{address}]" : address
      host += ":#{port}" unless port.to_i == (use_ssl? ? 443 : 80)
      "#{use_ssl? ? 'https' : 'http'}://#{host}#{path.sub(%r{\Ahttps?://[^/]*}, '')}"
    end
  end
end
