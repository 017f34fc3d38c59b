import Warehouse.Orders
import Warehouse.Stock
