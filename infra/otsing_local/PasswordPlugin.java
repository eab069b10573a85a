import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import java.util.function.UnaryOperator;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.*;
import org.opensearch.rest.*;
import org.opensearch.transport.*;
import org.opensearch.transport.client.node.NodeClient;

/** Keeps a machine's other accounts out of the embedded OpenSearch, which has no security plugin. */
public class PasswordPlugin extends Plugin implements ActionPlugin, NetworkPlugin {
    private final byte[] expected = System.getenv("OTSING_AUTHORIZATION").getBytes(UTF_8);

    /** Every HTTP request must have the expected Authorization header. */
    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context) {
        return handler -> new RestHandler.Wrapper(handler) {
            @Override
            public void handleRequest(RestRequest request, RestChannel channel, NodeClient client)
                    throws Exception {
                String given = request.header("Authorization");
                if (given != null && MessageDigest.isEqual(given.getBytes(UTF_8), expected)) {
                    super.handleRequest(request, channel, client);
                } else {
                    channel.sendResponse(new BytesRestResponse(RestStatus.UNAUTHORIZED, "Unauthorized"));
                }
            }
        };
    }

    /** The port for other nodes cannot be turned off, so only the node's own requests are served. */
    @Override
    public List<TransportInterceptor> getTransportInterceptors(
            NamedWriteableRegistry registry, ThreadContext context) {
        return List.of(new TransportInterceptor() {
            @Override
            public <T extends TransportRequest> TransportRequestHandler<T> interceptHandler(
                    String action, String executor, boolean force, TransportRequestHandler<T> handler) {
                return (request, channel, task) -> {
                    if (!"direct".equals(channel.getChannelType())) {
                        throw new SecurityException("This node serves no other");
                    }
                    handler.messageReceived(request, channel, task);
                };
            }
        });
    }
}
