package shop;

public class Till {
    public void ring(String item) {
        throw new UnsupportedOperationException("tests mock this");
    }
}
