package shop;

public class Stock {
    private int left = 1;

    public synchronized boolean take() {
        if (left == 0) return false;
        left--;
        return true;
    }

    public int peek() {
        return left;
    }
}
