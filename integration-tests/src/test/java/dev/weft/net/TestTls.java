package dev.weft.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** TLS with a certificate for localhost, which is made once in each JVM. */
final class TestTls {
    private static final String PASSWORD = "only-a-test";

    private static volatile SSLSocketFactory factory;

    private TestTls() {}

    static synchronized void prepare() throws IOException, GeneralSecurityException {
        if (factory != null) return;
        KeyStore store = newKeyStore();
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        var context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        factory = context.getSocketFactory();
    }

    private static KeyStore newKeyStore() throws IOException, GeneralSecurityException {
        Path folder = Files.createTempDirectory("weft-tls");
        Path file = folder.resolve("localhost.p12");
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1"));
        command.addAll(List.of("-dname", "CN=localhost", "-keystore", file.toString(), "-storepass", PASSWORD));
        try (var keytool = ForkedJvm.start(new ProcessBuilder(command), Duration.ofSeconds(50))) {
            ForkedJvm.Result result = keytool.await();
            assertThat(result.status()).as(result.toString()).isZero();
            return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }

    static SSLSocket client(Socket plain, String protocol) throws IOException {
        var secure = (SSLSocket) factory.createSocket(plain, "localhost", plain.getPort(), true);
        secure.setEnabledProtocols(new String[] {protocol});
        return secure;
    }

    static SSLSocket server(Socket plain) throws IOException {
        return (SSLSocket) factory.createSocket(plain, null, true);
    }
}
